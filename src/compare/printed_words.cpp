#include "compare/printed_words.h"

#include "compare/printed_cells.h"
#include "formats/text/tokens.h"
#include "model/text.h"

namespace repdiff {
namespace {

std::uint64_t line_count(const Operand& words) { return element_count(words.variable.shape); }

std::optional<std::uint64_t> first_unlike(const Stretch& a, const Stretch& b) {
  return find_cells(a, b, [](auto... /*cells*/) { return true; });
}

std::string token_text(const std::vector<std::string_view>& tokens, std::size_t nth) {
  if (nth == tokens.size()) return "the end of the line";
  if (tokens[nth] == text::kFieldMark) return "a number";
  if (tokens[nth] == text::kRowMark) return "a row of the table";
  if (tokens[nth] == text::kHeaderMark) return "the table's header";
  return '"' + excerpt(tokens[nth], 0) + '"';
}

std::string contrast(const std::string& pattern_a, const std::string& pattern_b) {
  const std::vector<std::string_view> a = text::words_of(pattern_a);
  const std::vector<std::string_view> b = text::words_of(pattern_b);
  const auto nth = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const bool is_row = pattern_a == text::kRowMark || pattern_b == text::kRowMark;
  const auto side = [&](const std::vector<std::string_view>& tokens) {
    const bool is_other = is_row && tokens[0] != text::kRowMark && tokens[0] != text::kHeaderMark;
    return is_other ? "a line that is no such row" : token_text(tokens, nth);
  };
  return "A has " + side(a) + " where B has " + side(b);
}

// Whether `titled` is `plain` with a few more lines above its header.
bool adds_title(const Operand& titled, const Operand& plain) {
  constexpr std::uint64_t kLongestTitle = 20;
  const std::uint64_t added = line_count(titled) - line_count(plain);
  return line_count(titled) > line_count(plain) && line_count(plain) > 0 &&
         added <= kLongestTitle && value_at(plain, 0).exact == text::kHeaderMark &&
         !first_unlike({titled, added}, {plain});
}

}  // namespace

void explain_words(VariableResult& result, const Operand& a, const Operand& b) {
  Judgement& judgement = result.judgement;
  const std::uint64_t shared = std::min(line_count(a), line_count(b));
  const std::uint64_t position = first_unlike({a}, {b}).value_or(shared);
  const bool a_is_longer = line_count(a) > shared;
  result.location = location_of(a.variable, b.variable, position);
  if (position == shared) {
    judgement.reason = std::string(a_is_longer ? "B ends where A" : "A ends where B") +
                       " goes on for " +
                       count_text(std::max(line_count(a), line_count(b)) - shared, "line") +
                       ": \"" + excerpt(printed_at(a_is_longer ? a : b, position).exact, 0) + '"';
    return;
  }
  judgement.reason = contrast(value_at(a, position).exact, value_at(b, position).exact);
  judgement.evidence = Place{position, printed_at(a, position), printed_at(b, position)};
  if (result.measured) judgement.statistics.worst = judgement.evidence;
  if (adds_title(a, b) || adds_title(b, a)) {
    judgement.verdict = Verdict::error;
    judgement.reason = "only " + (a_is_longer ? a : b).file_name +
                       " has text above its header, which may be a title or a warning; if it is a "
                       "title, leave it out with --ignore-lines";
  }
}

}  // namespace repdiff
