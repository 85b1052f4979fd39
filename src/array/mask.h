// An array of which only a part is to be compared.
#pragma once

#include <cstddef>
#include <vector>

#include "array/lazy_array.h"

namespace repdiff {

// `array`, but masked wherever `mask` is zero, NaN or itself masked; text is empty there. The
// mask's axis i runs along axes[i], and it is repeated along the others. Throws Error if the shapes
// do not fit, the mask is text or the array is f128.
LazyArray where(const LazyArray& array, const LazyArray& mask,
                const std::vector<std::size_t>& axes);

}  // namespace repdiff
