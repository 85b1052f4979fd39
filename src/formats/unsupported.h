// Formats that repdiff knows, but cannot read. Taken for text or an array, they could pass wrongly.
#pragma once

#include <string_view>

#include "formats/io/input_file.h"

namespace repdiff {

// Such as "a tar archive (unpack it, and give the directory)"; empty for any other file.
std::string_view unsupported_format(const InputFile& file, std::string_view extension);

}  // namespace repdiff
