#include "options/selection.h"

#include <fnmatch.h>

#include <algorithm>

#include "model/numeral.h"

namespace repdiff {
namespace {

// Takes the leading digits off `text`, and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(text, text::is_digit) - text.begin());
  const std::string_view digits = text.substr(0, length);
  text.remove_prefix(length);
  return digits.substr(std::min(digits.find_first_not_of('0'), length));
}

// Whether they part before the pattern has anything but plain letters.
bool clash(auto pattern, auto pattern_end, auto name, auto name_end) {
  for (; pattern != pattern_end; ++pattern, ++name) {
    const char letter = *pattern;
    if (letter == '*' || letter == '?' || (letter >= '[' && letter <= ']')) return false;
    if (name == name_end || letter != *name) return true;
  }
  return name != name_end;
}

}  // namespace

bool glob_matches(const std::string& pattern, const std::string& name) {
  if (name.size() > pattern.size() && name[pattern.size()] == '/' && name.starts_with(pattern))
    return true;
  // Of many patterns, most are ruled out by their first or last letters, and fnmatch is slow.
  if (clash(pattern.begin(), pattern.end(), name.begin(), name.end()) ||
      clash(pattern.rbegin(), pattern.rend(), name.rbegin(), name.rend()))
    return false;
  return name == pattern || ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool glob_matches(const std::string& pattern, const Variable& variable) {
  const Origin& origin = variable.origin;
  // 'p*' is meant for the pressure, and not for all "point/" data.
  const auto matches_origin = [&] {
    return glob_matches(pattern, origin.name) ||
           (pattern.find('/') != pattern.npos && glob_matches(pattern, origin.associated_name()));
  };
  return glob_matches(pattern, variable.name) ||
         (!variable.owner.empty() && glob_matches(pattern, variable.owner)) ||
         (!origin.name.empty() && matches_origin());
}

bool any_names(const std::vector<std::string>& patterns, const std::string& attribute) {
  const std::size_t at = attribute.rfind('@');
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return glob_matches(pattern, attribute) &&
           pattern.ends_with(literal_pattern(attribute.substr(at == attribute.npos ? 0 : at)));
  });
}

std::string exclusion_options(const std::vector<std::string>& names) {
  std::string options;
  for (const std::string& name : names)
    options += " --exclude " + shell_quoted(literal_pattern(name));
  return options;
}

std::string exclusion_hint(const std::vector<std::string>& names) {
  return "; if that is harmless, add" + exclusion_options(names);
}

bool only_matches(const std::string& pattern, const Variable& variable) {
  const std::string& name = variable.name;
  const bool is_child =
      name.size() > pattern.size() && name[pattern.size()] == '.' && name.starts_with(pattern);
  return is_child || glob_matches(pattern, variable) ||
         std::ranges::any_of(variable.aliases, [&](const std::string& alias) {
           return glob_matches(pattern, alias);
         });
}

bool Selection::includes(const Variable& variable) const {
  const auto matches = [&](const std::string& pattern) { return only_matches(pattern, variable); };
  return (only.empty() || std::ranges::any_of(only, matches)) && !any_matches(exclude, variable);
}

std::string literal_pattern(std::string_view name) {
  std::string pattern;
  for (const char letter : name) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

bool natural_less(std::string_view a, std::string_view b) {
  std::string_view x = a;
  std::string_view y = b;
  while (!x.empty() && !y.empty()) {
    if (text::is_digit(x.front()) && text::is_digit(y.front())) {
      const std::string_view m = take_number(x);
      const std::string_view n = take_number(y);
      if (m != n) return m.size() != n.size() ? m.size() < n.size() : m < n;
    } else if (x.front() != y.front()) {
      return static_cast<unsigned char>(x.front()) < static_cast<unsigned char>(y.front());
    } else {
      x.remove_prefix(1);
      y.remove_prefix(1);
    }
  }
  return x.empty() && y.empty() ? a < b : x.empty();
}

}  // namespace repdiff
