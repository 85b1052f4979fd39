// Formats that repdiff knows, but cannot read. Taken for text or an array, they could pass wrongly.
#pragma once

#include <string_view>

#include "formats/io/input_file.h"

namespace repdiff {

// Such as "a tar archive (unpack it, and give the directory)"; empty for any other file.
std::string_view unsupported_format(const InputFile& file, std::string_view extension);

// Throws Error for a zip file without its end, or a checkpoint that ends within its signature. Two
// such files may well be equal.
void refuse_if_cut(const InputFile& file, std::string_view extension);

}  // namespace repdiff
