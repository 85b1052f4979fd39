#include "calibrate/lines.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "formats/io/vocabulary.h"
#include "formats/text/tokens.h"
#include "model/numeral.h"
#include "model/text.h"

namespace repdiff {
namespace {

constexpr std::string_view kCalendar =
    "mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec monday tuesday "
    "wednesday thursday friday saturday sunday january february march april june july august "
    "september october november december am pm utc gmt cet cest bst est edt cst cdt pst pdt";

constexpr std::string_view kAnyField = R"([-+.\d][-+.:\w]*)";

bool is_of_calendar(std::string_view word) {
  return std::ranges::count(split(kCalendar, ' '), lower_case(std::string(word))) > 0;
}

// The lines that have the same words.
struct LineKind {
  std::string pattern;
  // In each log: how many there are, and the first.
  std::array<std::uint64_t, 2> count{};
  std::array<std::string, 2> first{};
  bool has_decimals = false;
  bool varies = false;

  const std::string& example() const { return first.at(count[0] > 0 ? 0 : 1); }
};

// Without a prefix in brackets, such as "(PID.TID 0000.0001)".
text::Tokens own_tokens(std::string_view line) {
  text::Tokens tokens;
  tokens.split(line.starts_with('(') ? line.substr(line.find(')') + 1) : line);
  return tokens;
}

// A line that gives a date in words or with slashes, and a time of day that differs.
bool is_timestamp(const LineKind& kind) {
  if (kind.count[0] != 1 || kind.count[1] != 1 || kind.first[0] == kind.first[1]) return false;
  const text::Tokens tokens = own_tokens(kind.example());
  const auto times = std::ranges::count_if(
      tokens.fields, [](std::string_view field) { return field.find(':') != field.npos; });
  const auto others = std::ssize(tokens.fields) - times;
  const std::vector<std::string_view> words = text::words_of(tokens.pattern);
  // The date ends the line, so that no result follows it.
  const auto date = std::ranges::find_if(words, is_of_calendar);
  const bool is_spelt = date != words.end() && std::all_of(date, words.end(), [](auto word) {
                          return !text::is_word(word) || is_of_calendar(word) || word == "at";
                        });
  return times == 1 && !kind.has_decimals && others <= 3 &&
         (is_spelt || (others == 3 && std::ranges::count(tokens.pattern, '/') == 2));
}

// Decimals are results, unless they are timings, or a list whose equal values are printed as one
// and whose only words are its indices.
bool holds_results(const LineKind& kind) {
  if (!kind.has_decimals) return false;
  const text::Tokens tokens = own_tokens(kind.example());
  if (tokens.fields.size() == 1 && has_phrase(tokens.pattern, "wall cpu elapsed took"))
    return false;
  return !tokens.has_letters ||
         std::ranges::any_of(text::words_of(tokens.pattern), [](std::string_view word) {
           return text::is_word(word) &&
                  (word.size() > 1 || lower_case(std::string(word)).find_first_of("ijk") != 0);
         });
}

class TwoLogs {
 public:
  TwoLogs(const Dataset& a, const Dataset& b, std::uint64_t most_lines = ~std::uint64_t{0}) {
    if (read(a, 0, most_lines) && read(b, 1, most_lines)) return;
    kinds_.clear();
    lines_ = {};
  }

  // False if too many kinds of line are out of order.
  bool find_varying() {
    constexpr int kMostOutOfOrder = 32;
    for (LineKind& kind : kinds_)
      kind.varies = kind.count[0] != kind.count[1] || is_timestamp(kind);
    for (int round = 0; round < kMostOutOfOrder; ++round) {
      for (auto& lines : lines_)
        std::erase_if(lines, [&](std::size_t kind) { return kinds_[kind].varies; });
      const auto [x, y] = std::ranges::mismatch(lines_[0], lines_[1]);
      if (x == lines_[0].end()) return true;
      // A line that wanders, as one from another thread does, is rarely the one with results.
      const auto weight = [&](std::size_t kind) {
        return std::pair(kinds_[kind].has_decimals, kinds_[kind].count[0]);
      };
      kinds_[std::ranges::min(*x, *y, {}, weight)].varies = true;
    }
    return false;
  }

  bool would_lose_results() const {
    return std::ranges::any_of(kinds_, [](const LineKind& kind) {
      const bool counts_steps = kind.count[0] > 1 && kind.count[1] > 1 &&
                                has_phrase(kind.pattern, "step timestep cycle epoch");
      return kind.varies && (counts_steps || holds_results(kind));
    });
  }

  const std::vector<LineKind>& kinds() const { return kinds_; }

 private:
  // False if it has more lines.
  bool read(const Dataset& log, std::size_t side, std::uint64_t most_lines) {
    const NextLine next = log.open_lines();
    text::Tokens tokens;
    while (const auto line = next()) {
      if (line->second > most_lines) return false;
      tokens.split(line->first);
      if (tokens.pattern.empty()) continue;
      const auto [number, is_new] = numbers_.try_emplace(tokens.pattern, kinds_.size());
      if (is_new) kinds_.push_back({tokens.pattern});
      lines_.at(side).push_back(number->second);
      LineKind& kind = kinds_[number->second];
      if (kind.count.at(side)++ > 0) continue;
      kind.first.at(side) = line->first;
      kind.has_decimals |= std::ranges::any_of(own_tokens(line->first).fields, [](auto field) {
        return text::numeral_of(field).form == text::Numeral::decimal;
      });
    }
    return true;
  }

  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::vector<LineKind> kinds_;
  std::array<std::vector<std::uint32_t>, 2> lines_;
};

// It matches the words of the pattern, with any numbers, dates and spacing.
std::string expression_for(std::string_view pattern) {
  std::string expression;
  bool follows_field = false;
  for (const std::string_view word : text::words_of(pattern)) {
    const bool is_field = word == text::kFieldMark;
    // Otherwise a row of numbers could be split in countless ways.
    expression += std::exchange(follows_field, is_field) && is_field ? R"(\s+)" : R"(\s*)";
    if (is_field) {
      expression += kAnyField;
    } else if (is_of_calendar(word)) {
      expression += "[A-Za-z]+";
    } else {
      for (const char letter : word) {
        if (std::string_view(R"(\^$.|?*+()[]{})").find(letter) != std::string_view::npos)
          expression += '\\';
        expression += letter;
      }
    }
  }
  return expression;
}

// The pattern of each stretch between blanks.
std::vector<std::string> patterns_of_parts(std::string line) {
  std::ranges::replace(line, '\t', ' ');
  std::vector<std::string> patterns;
  text::Tokens tokens;
  for (const std::string_view part : split(line, ' ')) {
    tokens.split(part);
    if (!tokens.pattern.empty()) patterns.push_back(tokens.pattern);
  }
  return patterns;
}

// A line that only one log has is taken for the other's most like line with another host or path in
// it. The next run will have yet another, so anything may stand where the two differ.
std::string expression_for(const LineKind& kind, const std::vector<LineKind>& kinds) {
  const std::vector<std::string> own = patterns_of_parts(kind.example());
  std::string best = expression_for(kind.pattern);
  std::size_t most_alike = 0;
  for (const LineKind& other : kinds) {
    if ((kind.count[0] > 0 || other.count[1] > 0) && (kind.count[1] > 0 || other.count[0] > 0))
      continue;
    const std::vector<std::string> theirs = patterns_of_parts(other.example());
    std::string expression;
    std::size_t alike = 0;
    for (std::size_t i = 0; i < own.size() && own.size() == theirs.size(); ++i) {
      alike += own[i] == theirs[i] ? 1 : 0;
      expression += own[i] == theirs[i] ? expression_for(own[i])
                    : i == 0            ? R"(\s*\S+)"
                                        : R"(\s+\S+)";
    }
    if (alike <= most_alike || 2 * alike < own.size()) continue;
    most_alike = alike;
    best = expression;
  }
  return "^" + best + R"(\s*$)";
}

}  // namespace

std::vector<std::string> varying_lines(const Dataset& a, const Dataset& b) {
  // More than a person would review.
  constexpr std::ptrdiff_t kMostKinds = 200;
  TwoLogs logs(a, b);
  if (!logs.find_varying() || logs.would_lose_results() ||
      std::ranges::count_if(logs.kinds(), &LineKind::varies) > kMostKinds)
    return {};
  std::set<std::string> expressions;
  for (const LineKind& kind : logs.kinds()) {
    if (kind.varies) expressions.insert(expression_for(kind, logs.kinds()));
  }
  return {expressions.begin(), expressions.end()};
}

std::vector<std::string> date_lines(const Dataset& a, const Dataset& b) {
  // Long logs are not worth reading again for advice.
  constexpr std::uint64_t kMostLines = 100'000;
  const TwoLogs logs(a, b, kMostLines);
  // How many more lines each matches in A than in B.
  std::map<std::string, std::int64_t> excess;
  for (const LineKind& kind : logs.kinds()) {
    if (kind.count[0] == kind.count[1]) continue;
    const std::vector<std::string_view> words = text::words_of(kind.pattern);
    if (kind.has_decimals || std::ranges::none_of(words, is_of_calendar) ||
        std::ranges::count(words, text::kFieldMark) == 0 || kind.count[0] + kind.count[1] > 2)
      return {};
    excess[expression_like(kind.example())] +=
        static_cast<std::int64_t>(kind.count[0]) - static_cast<std::int64_t>(kind.count[1]);
  }
  std::vector<std::string> expressions;
  for (const auto& [expression, more] : excess) {
    if (more != 0) return {};
    expressions.push_back(expression);
  }
  return expressions;
}

void join_expressions(std::span<std::string> expressions) {
  constexpr std::string_view kStart = R"(^\s*)";
  std::map<std::string, std::set<std::string>> heads_by_tail;
  for (const std::string& expression : expressions) {
    if (const std::size_t field = expression.find(kAnyField); field != std::string::npos)
      heads_by_tail[expression.substr(field)].insert(
          expression.substr(kStart.size(), field - kStart.size()));
  }
  for (std::string& expression : expressions) {
    const std::size_t field = expression.find(kAnyField);
    if (field == std::string::npos) continue;
    const std::string tail = expression.substr(field);
    if (const std::set<std::string>& heads = heads_by_tail[tail]; heads.size() > 1)
      expression = fmt::format("{}({}){}", kStart, fmt::join(heads, "|"), tail);
  }
}

std::string expression_like(std::string_view line) {
  text::Tokens tokens;
  tokens.split(line);
  return tokens.has_letters ? "^" + expression_for(tokens.pattern) + R"(\s*$)" : "";
}

}  // namespace repdiff
