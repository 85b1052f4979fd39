#include "formats/text/names.h"

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "formats/text/tokens.h"
#include "model/numeral.h"
#include "model/text.h"

namespace repdiff::text {
namespace {

using Words = std::span<const std::string_view>;

bool ends_clause(std::string_view token) { return token == "," || token == ";" || token == "|"; }

// The last words of the last clause that has any.
std::string phrase(Words tokens) {
  constexpr std::size_t kMostWords = 5;
  std::string text;
  std::size_t words = 0;
  for (std::size_t i = tokens.size(); i-- > 0 && words < kMostWords;) {
    if (words > 0 && ends_clause(tokens[i])) break;
    if (!is_word(tokens[i])) continue;
    text.insert(0, excerpt(tokens[i], 0) + (words++ > 0 ? " " : ""));
  }
  return text;
}

}  // namespace

std::vector<Name> field_names(std::string_view pattern) {
  const std::vector<std::string_view> tokens = words_of(pattern);
  // The phrases before each field, and after the last.
  std::vector<std::string> phrases;
  for (auto from = tokens.begin();; ++from) {
    const auto to = std::find(from, tokens.end(), kFieldMark);
    phrases.push_back(phrase({from, to}));
    if ((from = to) == tokens.end()) break;
  }
  const auto first = std::ranges::find_if_not(phrases, &std::string::empty);
  const std::string line = first != phrases.end() ? *first : "numbers";

  std::vector<Name> names;
  std::string latest = first != phrases.end() && phrases.size() > 2 ? "before " + line : line;
  std::size_t since = 0;
  for (std::size_t i = 0; i + 1 < phrases.size(); ++i) {
    if (!phrases[i].empty()) {
      latest = phrases[i];
      since = 0;
    }
    ++since;
    names.push_back({since == 1 ? latest : latest + " " + std::to_string(since),
                     latest.ends_with(line) ? "" : line});
  }
  return names;
}

std::string first_phrase(std::string_view pattern) {
  for (const std::string_view part : split(pattern, kFieldMark.front())) {
    if (std::string text = phrase(words_of(part)); !text.empty()) return text;
  }
  return {};
}

std::vector<Name> header_names(std::string_view line, std::size_t columns) {
  std::string cells(line.substr(std::min(line.find_first_not_of("#%! \t"), line.size())));
  // A sentence may have as many words as there are columns.
  constexpr std::array kProse = {"of", "on", "in", "the", "for", "and", "at", "to", "is", "are"};
  if (columns == 1 && cells.ends_with(':')) cells.pop_back();
  const std::string_view first = split(cells, ' ').front();
  if (cells.ends_with(':') || cells.ends_with("...") || cells.find_first_of("=\"") != line.npos ||
      first.ends_with(':') ||
      (first.ends_with("ing") && lower_case(cells.substr(1)) == cells.substr(1)))
    return {};
  std::ranges::replace_if(
      cells,
      [](char c) {
        return is_blank(c) || ends_clause({&c, 1});
      },
      ' ');
  std::vector<Name> names;
  for (const std::string_view cell : split(cells, ' ')) {
    if (cell.empty()) continue;
    if (std::ranges::none_of(cell, is_ascii_letter) || std::ranges::count(kProse, cell) > 0)
      return {};
    names.push_back({excerpt(cell, 0)});
  }
  return names.size() == columns ? names : std::vector<Name>();
}

std::vector<std::string> unique_names(const std::vector<Name>& names) {
  std::unordered_map<std::string_view, std::size_t> uses;
  for (const Name& name : names) ++uses[name.own];
  std::unordered_map<std::string, std::size_t> repeats;
  std::unordered_set<std::string> taken;
  std::vector<std::string> unique;
  for (const Name& name : names) {
    const bool alone = uses[name.own] == 1 || name.line.empty();
    const std::string wanted = alone ? name.own : name.line + ": " + name.own;
    std::string given = wanted;
    while (!taken.insert(given).second)
      given = wanted + " (" + std::to_string(++repeats[wanted] + 1) + ")";
    unique.push_back(std::move(given));
  }
  return unique;
}

}  // namespace repdiff::text
