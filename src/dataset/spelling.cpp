#include "dataset/spelling.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "model/line_pattern.h"
#include "model/numeral.h"
#include "model/text.h"

namespace repdiff {
namespace {

// Each starts with the spelling that the others stand for.
constexpr auto kSynonyms = std::to_array<std::string_view>({
    "1 dimensionless",
    "K kelvin degk deg_k degree_k degrees_k",
    "degC celsius degc deg_c degree_c degrees_c degree_celsius degrees_celsius",
    "% percent",
    "m meter meters metre metres",
    "km kilometer kilometers kilometre kilometres",
    "cm centimeter centimeters centimetre centimetres",
    "mm millimeter millimeters millimetre millimetres",
    "kg kilogram kilograms",
    "g gram grams",
    "mol mole moles",
    "s sec second seconds",
    "min minute minutes",
    "h hr hour hours",
    "d day days",
    "Pa pascal pascals",
    "hPa mbar millibar millibars",
    "N newton newtons",
    "J joule joules",
    "W watt watts",
    "rad radian radians",
    "degree degrees",
    "degrees_north degree_north degree_n degrees_n degreen degreesn",
    "degrees_east degree_east degree_e degrees_e degreee degreese",
    "standard gregorian",
    "noleap 365_day",
    "all_leap 366_day",
});

std::string usual_spelling(const std::string& word) {
  // Letter case tells a megabar from a millibar.
  const std::string lower = word.starts_with("Mb") ? word : lower_case(word);
  for (const std::string_view synonyms : kSynonyms) {
    const std::vector<std::string_view> all = text::words_of(synonyms);
    if (std::find(all.begin() + 1, all.end(), lower) != all.end()) return std::string(all.front());
  }
  return word;
}

using Powers = std::multiset<std::pair<std::string, int>>;

// "m per s^2" becomes "m/s2". The power of a number stays apart from its digits.
void respell_operators(std::string& text) {
  for (std::size_t at = 0; (at = text.find(" per ")) != std::string::npos;)
    text.replace(at, 5, "/");
  for (const std::string_view mark : {"**", "^"}) {
    for (std::size_t at = 0; (at = text.find(mark)) != std::string::npos;)
      text.replace(at, mark.size(), at > 0 && text::is_digit(text[at - 1]) ? "P" : "");
  }
}

// A number or a symbol in its usual spelling, and its power.
std::pair<std::string, int> factor_of(std::string word, bool is_number) {
  const auto read_from = [&](std::size_t at, auto& number) {
    return std::from_chars(&word[at], &word[word.size()], number).ptr == &word[word.size()];
  };
  if (double number = 0; is_number)
    return {read_from(0, number) && number > 0 ? exact_text(number) : word, 1};
  const std::size_t length = word.find_last_not_of("-0123456789") + 1;
  int power = 1;
  if (length > 0 && word.size() - length < 4 && read_from(length, power)) word.resize(length);
  return {usual_spelling(word), power};
}

// Each symbol with its power. Nothing unless the text is a product, which may be divided by single
// symbols or by one product in brackets: "mol N / mol C" is not "mol C / mol N".
std::optional<Powers> powers_in(std::string text) {
  constexpr std::size_t kLongest = 1000;
  if (text.size() > kLongest) return std::nullopt;
  respell_operators(text);
  const std::size_t bracket = text.find("/(");
  const bool has_brackets = bracket != text.npos && text.find(')') == text.size() - 1;
  if (has_brackets) text.erase(bracket + 1, 1).pop_back();
  if (text.find_first_of("()") != text.npos || text.find(" since ") != text.npos ||
      (has_brackets && std::ranges::count(text, '/') > 1))
    return std::nullopt;
  Powers powers;
  int sign = 1;
  bool follows_slash = false;
  for (std::size_t at = 0, end = 0; at < text.size(); at = std::max(end, at + 1)) {
    const bool is_number =
        text::is_digit(text[at]) || (text[at] == '.' && text::is_digit(text[at + 1]));
    end = std::min(text.find_first_of(is_number ? " */" : " */.", at), text.size());
    if (text[at] == '/') {
      sign = -1;
      follows_slash = true;
    }
    if (end == at) continue;
    if (sign < 0 && (is_number || (!std::exchange(follows_slash, false) && !has_brackets)))
      return std::nullopt;
    const auto [symbol, power] = factor_of(text.substr(at, end - at), is_number);
    if (symbol != "1") powers.emplace(symbol, sign * power);
  }
  return powers;
}

bool cancels(const Powers& powers) {
  return std::ranges::all_of(powers, [&](const auto& each) {
    return powers.count(each) == powers.count({each.first, -each.second});
  });
}

}  // namespace

bool same_units(const std::string& a, const std::string& b) {
  if (a == b) return true;
  const std::optional<Powers> x = powers_in(a);
  const std::optional<Powers> y = powers_in(b);
  // Both kg/kg and mol/mol are 1, but one is not the other.
  return x && y && (x == y || (x->empty() && cancels(*y)) || (y->empty() && cancels(*x)));
}

bool lists_variables(std::string_view attribute) {
  constexpr std::array kNames = {"coordinates",  "ancillary_variables", "bounds",
                                 "climatology",  "grid_mapping",        "formula_terms",
                                 "cell_measures"};
  return std::ranges::count(kNames, attribute) > 0;
}

bool same_attribute(std::string_view attribute, std::string a, std::string b) {
  // Fortran pads with blanks, and C with NULs.
  for (std::string* text : {&a, &b})
    text->resize(text->find_last_not_of(std::string_view("\0 ", 2)) + 1);
  if (a == b) return true;
  if (attribute == "units") return same_units(a, b);
  if (attribute == "calendar" || attribute == "calendar_type" || attribute == "positive") {
    return usual_spelling(a.empty() ? "standard" : lower_case(a)) ==
           usual_spelling(b.empty() ? "standard" : lower_case(b));
  }
  const auto words = [&](const std::string& text) {
    std::vector<std::string_view> all = text::words_of(text);
    std::erase(all, "");
    if (attribute == "coordinates" || attribute == "ancillary_variables") std::ranges::sort(all);
    return all;
  };
  return (lists_variables(attribute) || attribute == "cell_methods" ||
          attribute == "flag_meanings") &&
         words(a) == words(b);
}

}  // namespace repdiff
