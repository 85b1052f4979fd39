#include "calibrate/lines.h"

#include <algorithm>
#include <array>
#include <set>
#include <span>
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

// The lines that have the same words.
struct LineKind {
  std::string pattern;
  // In each log.
  std::array<std::uint64_t, 2> count{};
  std::array<std::string, 2> time_of_day{};
  // Not counting a prefix in brackets, such as "(PID.TID 0000.0001)".
  bool has_decimals = false;
  bool varies = false;

  std::vector<std::string_view> words() const { return text::words_of(pattern); }
  bool has_other_time() const {
    return count == std::array<std::uint64_t, 2>{1, 1} && time_of_day[0] != time_of_day[1];
  }
};

class TwoLogs {
 public:
  TwoLogs(const Dataset& a, const Dataset& b) {
    read(a, 0);
    read(b, 1);
  }

  // False if too many kinds of line are out of order.
  bool find_varying() {
    constexpr int kMostOutOfOrder = 32;
    for (LineKind& kind : kinds_)
      kind.varies = kind.count[0] != kind.count[1] || (kind.has_other_time() && !kind.has_decimals);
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
    std::array<std::uint64_t, 2> kept_and_lost{};
    for (const LineKind& kind : kinds_) {
      if (!kind.has_decimals) continue;
      if (kind.varies && kind.count[0] > 1 && kind.count[1] > 1 &&
          has_phrase(kind.pattern, "step timestep time t cycle epoch"))
        return true;
      kept_and_lost.at(kind.varies ? 1 : 0) += kind.count[0];
    }
    return kept_and_lost[1] > kept_and_lost[0];
  }

  const std::vector<LineKind>& kinds() const { return kinds_; }

 private:
  void read(const Dataset& log, std::size_t side) {
    const NextLine next = log.open_lines();
    text::Tokens tokens;
    while (const auto line = next()) {
      tokens.split(line->first);
      if (tokens.pattern.empty()) continue;
      const auto [number, is_new] = numbers_.try_emplace(tokens.pattern, kinds_.size());
      if (is_new) kinds_.push_back({tokens.pattern});
      lines_.at(side).push_back(number->second);
      LineKind& kind = kinds_[number->second];
      if (kind.count.at(side)++ > 0) continue;
      for (const std::string_view field : tokens.fields) {
        if (field.find(':') != std::string_view::npos) kind.time_of_day.at(side) += field;
        const bool is_in_prefix =
            line->first.starts_with('(') &&
            static_cast<std::size_t>(field.data() - line->first.data()) < line->first.find(')');
        kind.has_decimals |=
            text::numeral_of(field).form == text::Numeral::decimal && !is_in_prefix;
      }
    }
  }

  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::vector<LineKind> kinds_;
  std::array<std::vector<std::uint32_t>, 2> lines_;
};

bool is_of_calendar(std::string_view word) {
  return std::ranges::count(split(kCalendar, ' '), lower_case(std::string(word))) > 0;
}

// It matches the lines that start with these words, with any numbers, dates and spacing.
std::string expression_for(std::span<const std::string_view> words) {
  std::string expression = "^";
  bool follows_field = false;
  for (const std::string_view word : words) {
    const bool is_field = word == text::kFieldMark;
    // Otherwise a row of numbers could be split in countless ways.
    expression += std::exchange(follows_field, is_field) && is_field ? R"(\s+)" : R"(\s*)";
    if (is_field) {
      expression += R"([-+.\d][-+.:\w]*)";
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

// How many words two kinds start with alike.
std::size_t shared_words(const LineKind& x, const LineKind& y) {
  const auto end = std::ranges::mismatch(x.pattern, y.pattern).in1;
  return std::count(x.pattern.begin(), end, ' ');
}

// A line that only one log has is taken for the other's like line with another host or path in it.
// The next run will have yet another, so only the words that they start with are kept.
std::string expression_for(const LineKind& kind, const std::vector<LineKind>& kinds) {
  const std::vector<std::string_view> words = kind.words();
  std::size_t with_other = 0;
  std::size_t with_kept = 0;
  for (const LineKind& other : kinds) {
    const bool is_counterpart =
        (kind.count[0] == 0 && other.count[1] == 0) || (kind.count[1] == 0 && other.count[0] == 0);
    if (is_counterpart) with_other = std::max(with_other, shared_words(kind, other));
    if (!other.varies) with_kept = std::max(with_kept, shared_words(kind, other));
  }
  if (with_other <= with_kept) return expression_for(words) + R"(\s*$)";
  // Up to the first word that tells it from the lines that are kept, since a path has many.
  std::size_t length = with_kept + 1;
  while (length < with_other && (text::is_word(words[length]) || words[length] == ":")) ++length;
  return expression_for(std::span(words).first(length)) +
         (text::is_word(words[length - 1]) ? R"(\b)" : "");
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

}  // namespace repdiff
