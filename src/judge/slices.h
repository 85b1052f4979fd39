// The numbers of a variable, broken down along one axis or over the fields of a series.
#pragma once

#include <span>
#include <string>

#include "adapt/pair.h"
#include "execute/measurement.h"
#include "plan/rule.h"

namespace repdiff {

Slice judge_slice(const Rule& rule, const Summary& summary);

// Sets Slices::first_differing and Slices::first_failing.
void find_firsts(Slices& slices);

// One result from those of the series' fields, which were all measured.
VariableResult judge_series(const Series& series, std::span<const VariableResult> fields,
                            const SeriesTotal& total, const std::string& by);

}  // namespace repdiff
