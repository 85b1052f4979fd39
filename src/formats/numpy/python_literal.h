#pragma once

#include <string_view>

#include "formats/io/literal.h"

namespace repdiff::numpy {

// As much of Python's notation as repr() uses for a header. Nothing is evaluated. Throws Error.
Literal parse_python(std::string_view text, bool is_utf8);

}  // namespace repdiff::numpy
