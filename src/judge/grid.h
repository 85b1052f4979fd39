// Values on a grid: packed or printed numbers, which rounding may leave a step apart.
#pragma once

#include "judge/conditions.h"

namespace repdiff {

// AutoRule::packed.
Finding check_packed(const Rule& rule, const Summary& summary, const Statistics& statistics);

}  // namespace repdiff
