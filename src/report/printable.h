// Text from users' files, made safe for a terminal or a CI log.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace repdiff {

// One line of valid UTF-8, with control characters, and what CI systems would obey, as escapes.
std::string printable(std::string_view text);

// Cut short, with "...", if it has more than `at_most` bytes.
std::string clipped(std::string_view text, std::size_t at_most);

// The width of printable text, in characters.
std::size_t text_width(std::string_view text);

}  // namespace repdiff
