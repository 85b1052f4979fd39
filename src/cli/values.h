// The values of options. Each throws Error, naming the option, for text that it cannot take whole.
#pragma once

#include <cstdint>
#include <string_view>

#include "formats/io/elements.h"
#include "model/box.h"

namespace repdiff {

[[noreturn]] void refuse_value(std::string_view option, std::string_view text,
                               std::string_view wanted);

double parse_limit(std::string_view option, std::string_view text);
std::uint64_t parse_count(std::string_view option, std::string_view text);
// With a suffix K, M or G, or none.
std::uint64_t parse_bytes(std::string_view option, std::string_view text);
Shape parse_shape(std::string_view option, std::string_view text);
Element parse_dtype(std::string_view option, std::string_view text);

}  // namespace repdiff
