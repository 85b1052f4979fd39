#include "compare/planes/units.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <string_view>

#include "model/numeral.h"
#include "model/text.h"

namespace repdiff {
namespace {

constexpr auto kSpellings = std::to_array<std::array<std::string_view, 2>>({
    {"1", ""},
    {"~", ""},
    {"(0 - 1)", ""},
    {"proportion", ""},
    {"fraction", ""},
    {"numeric", ""},
    {"unknown", ""},
    {"dimensionless", ""},
    {"kelvin", "K"},
    {"percent", "%"},
    {"gpm", "m"},
    {"m of water equivalent", "m"},
    {"meter", "m"},
    {"meters", "m"},
    {"metre", "m"},
    {"metres", "m"},
    {"degrees", "degree"},
    {"degree true", "degree"},
});

std::string plain_spelling(const std::string& text) {
  const std::string lower = lower_case(text);
  for (const auto& [spelling, plain] : kSpellings) {
    if (lower == spelling) return std::string(plain);
  }
  return text;
}

// The power of each symbol. A number, or whatever else is not understood, counts as a symbol.
std::map<std::string, long> powers_in(std::string text) {
  for (const std::string_view mark : {"**", "^"}) {
    for (std::size_t at = 0; (at = text.find(mark)) != std::string::npos;)
      text.replace(at, mark.size(), at > 0 && text::is_digit(text[at - 1]) ? "E" : "");
  }
  std::map<std::string, long> powers;
  int sign = 1;
  bool in_brackets = false;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(
        text.find_first_of(text::is_digit(text[at]) ? " */()" : " */().", at), text.size());
    if (end == at) {
      if (text[at] == '/') sign = -1;
      if (text[at] == '(' || text[at] == ')') in_brackets = text[at] == '(';
      if (text[at++] == ')') sign = 1;
      continue;
    }
    std::string symbol = text.substr(at, end - at);
    const std::size_t length = symbol.find_last_not_of("-0123456789") + 1;
    int power = 1;
    if (!text::is_digit(text[at]) && length > 0 &&
        std::from_chars(&symbol[length], &symbol[symbol.size()], power).ptr ==
            &symbol[symbol.size()]) {
      symbol.resize(length);
    }
    powers[plain_spelling(symbol)] += long{sign} * power;
    if (!in_brackets) sign = 1;
    at = end;
  }
  std::erase_if(powers, [](const auto& each) { return each.first.empty() || each.second == 0; });
  return powers;
}

}  // namespace

bool same_units(const std::string& a, const std::string& b) {
  return a == b || powers_in(plain_spelling(a)) == powers_in(plain_spelling(b));
}

}  // namespace repdiff
