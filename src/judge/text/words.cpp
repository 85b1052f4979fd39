#include "judge/text/words.h"

#include "dataset/cells.h"
#include "judge/evidence.h"
#include "model/line_pattern.h"
#include "model/text.h"

namespace repdiff {
namespace {

std::uint64_t line_count(const Operand& words) { return element_count(words.variable.shape); }

// Empty unless the pattern is the mark of a table's line.
std::string_view mark_text(std::string_view pattern) {
  if (pattern == text::kRowMark) return "a row of the table";
  if (pattern == text::kHeaderMark) return "the table's header";
  if (pattern == text::kUnitsMark) return "a row of units";
  return pattern == text::kEmptyRowMark ? "a row of empty cells" : "";
}

std::string contrast(const std::string& pattern_a, const std::string& pattern_b) {
  const std::vector<std::string_view> a = text::words_of(pattern_a);
  const std::vector<std::string_view> b = text::words_of(pattern_b);
  const auto nth = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const auto side = [&](const std::vector<std::string_view>& tokens) -> std::string {
    if (const std::string_view mark = mark_text(tokens[0]); !mark.empty()) return std::string(mark);
    if (pattern_a == text::kRowMark || pattern_b == text::kRowMark)
      return "a line that is no such row";
    if (nth == tokens.size()) return "the end of the line";
    return tokens[nth] == text::kFieldMark ? "a number" : '"' + excerpt(tokens[nth], 0) + '"';
  };
  return "A has " + side(a) + " where B has " + side(b);
}

std::uint64_t empty_rows(const Operand& words) {
  std::uint64_t count = 0;
  find_cell(words, [&](std::string_view line, std::uint64_t /*position*/) {
    count += line == text::kEmptyRowMark ? 1 : 0;
    return false;
  });
  return count;
}

// If `longer` is `plain` with a few more lines at `position`, next to the header: where they stand,
// and what they may be. Else empty.
std::string added_heading(const Operand& longer, const Operand& plain, std::uint64_t position) {
  constexpr std::uint64_t kLongestHeading = 20;
  const std::uint64_t added = line_count(longer) - line_count(plain);
  if (added == 0 || added > kLongestHeading || value_at(longer, position).exact == text::kRowMark ||
      first_differing_cell({longer, position + added}, {plain, position})) {
    return {};
  }
  const auto is_header = [&](std::uint64_t at) {
    return value_at(plain, at).exact == text::kHeaderMark;
  };
  if (is_header(position)) return "above its header, which may be a title";
  return position > 0 && is_header(position - 1) ? "below its header, which may be units" : "";
}

}  // namespace

void explain_words(VariableResult& result, const Operand& a, const Operand& b) {
  Judgement& judgement = result.judgement;
  const std::uint64_t shared = std::min(line_count(a), line_count(b));
  const std::uint64_t position = first_differing_cell({a}, {b}).value_or(shared);
  const bool a_is_longer = line_count(a) > shared;
  result.location = location_of(a.variable, b.variable, position);
  if (position == shared) {
    judgement.reason = std::string(a_is_longer ? "B ends where A" : "A ends where B") +
                       " goes on for " +
                       count_text(std::max(line_count(a), line_count(b)) - shared, "line") +
                       ": \"" + excerpt(text_at(a_is_longer ? a : b, position).exact, 0) + '"';
    return;
  }
  judgement.reason = contrast(value_at(a, position).exact, value_at(b, position).exact);
  judgement.evidence = Place{position, text_at(a, position), text_at(b, position)};
  if (result.measured) judgement.statistics.worst = judgement.evidence;
  const Operand& longer = a_is_longer ? a : b;
  const Operand& plain = a_is_longer ? b : a;
  const auto refuse = [&](const std::string& cause) {
    judgement.verdict = Verdict::error;
    judgement.reason = "only " + longer.label + " has " + cause;
  };
  if (value_at(longer, position).exact == text::kEmptyRowMark) {
    if (empty_rows(longer) != line_count(longer) - shared || empty_rows(plain) > 0) return;
    refuse(
        "rows of empty cells, which may be blank rows or missing values; if they do not matter, "
        "leave them out with --ignore-lines '^\\W*$'");
  } else if (const std::string added = added_heading(longer, plain, position); !added.empty()) {
    refuse("text " + added +
           " or a warning; if it does not matter, leave it out with --ignore-lines");
  }
}

}  // namespace repdiff
