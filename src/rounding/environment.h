// What the preloaded library and the program that preloads it agree on.
#pragma once

namespace repdiff::rounding {

// Names a folder. Each program whose arithmetic is perturbed leaves an entry of its own name there.
// Without this variable the library perturbs nothing.
constexpr const char* kMarksVariable = "REPDIFF_ROUNDING";

}  // namespace repdiff::rounding
