#include "compare/printed/printed_words.h"

#include "compare/printed/printed_cells.h"
#include "model/line_pattern.h"
#include "model/numeral.h"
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

// If `longer` is `plain` with a few more lines at `position`, next to the header: where they stand,
// and what they may be. Else empty.
std::string added_heading(const Operand& longer, const Operand& plain, std::uint64_t position) {
  constexpr std::uint64_t kLongestHeading = 20;
  const std::uint64_t added = line_count(longer) - line_count(plain);
  if (added == 0 || added > kLongestHeading || value_at(longer, position).exact == text::kRowMark ||
      first_unlike({longer, position + added}, {plain, position})) {
    return {};
  }
  const auto is_header = [&](std::uint64_t at) {
    return value_at(plain, at).exact == text::kHeaderMark;
  };
  if (is_header(position)) return "above its header, which may be a title";
  return position > 0 && is_header(position - 1) ? "below its header, which may be units" : "";
}

// Rulers and comments say nothing, and a line with numbers has variables of its own.
bool is_only_words(std::string_view pattern) {
  return text::kCommentSigns.find(pattern.front()) == std::string_view::npos &&
         pattern.find(text::kFieldMark) == std::string_view::npos &&
         std::ranges::any_of(pattern,
                             [](char c) { return text::is_ascii_letter(c) || (c & 0x80) != 0; });
}

}  // namespace

void check_words_beside_array(const std::string& file_name, const Contents& contents,
                              const Selection& selection) {
  const auto words = std::ranges::find_if(contents.variables, is_words);
  if (words == contents.variables.end() || !selection.includes(*words)) return;
  const Operand operand{file_name, *words};
  if (line_count(operand) == 0) return;
  Reader lines(operand);
  lines.load(Box::whole(words->shape));
  for (std::uint64_t i = 0; i < line_count(operand); ++i) {
    if (!is_only_words(*static_cast<const std::string_view*>(lines.next(1)))) continue;
    throw Error(file_name + ": " + words->locate(i) + " says \"" +
                excerpt(printed_at(operand, i).exact, 0) +
                "\", and an array has no words to match; if it does not matter, leave it out with "
                "--ignore-lines");
  }
}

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
  const Operand& longer = a_is_longer ? a : b;
  if (const std::string added = added_heading(longer, a_is_longer ? b : a, position);
      !added.empty()) {
    judgement.verdict = Verdict::error;
    judgement.reason = "only " + longer.file_name + " has text " + added +
                       " or a warning; if it does not matter, leave it out with --ignore-lines";
  }
}

}  // namespace repdiff
