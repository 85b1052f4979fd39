#include "report/printable.h"

#include <fmt/format.h>

#include <algorithm>

namespace repdiff {
namespace {

// True for most text, the tables' own dots and bars included, and far quicker than Unicode's
// tables.
bool needs_no_escape(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (byte >= ' ' && byte <= '~') {
      if ((byte == '#' || byte == ':') && i > 0 && text[i - 1] == byte) return false;
    } else if (text.substr(i, 2) == "·") {
      ++i;
    } else if (const auto bar = text.substr(i, 3); bar.size() == 3 && bar >= "▁" && bar <= "█") {
      i += 2;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

std::string printable(std::string_view text) {
  if (needs_no_escape(text)) return std::string(text);
  const std::string quoted = fmt::format("{:?}", text);
  std::string safe;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    const std::string_view rest = std::string_view(quoted).substr(i);
    if (rest.starts_with("\\\"") || rest.starts_with("\\\\")) {
      safe += quoted[++i];
    } else if (rest.starts_with("##")) {
      // "##[error]", "##vso[...]" and "##teamcity[...]" are commands anywhere in a line.
      safe += "\\x23";
    } else if (rest.starts_with("::") && (safe.empty() || safe.back() == ' ')) {
      // "::error::" is one at the start of a line, where any word may come to stand.
      safe += "\\x3a";
    } else {
      safe += quoted[i];
    }
  }
  return safe;
}

std::string clipped(std::string_view text, std::size_t at_most) {
  if (text.size() <= at_most) return std::string(text);
  while (at_most > 0 && (text[at_most] & 0xc0) == 0x80) --at_most;
  return std::string(text.substr(0, at_most)) + "...";
}

std::size_t text_width(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

}  // namespace repdiff
