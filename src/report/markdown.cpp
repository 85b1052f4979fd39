// For a pull-request comment, which GitHub limits to 65,536 characters. Each part has a share of
// the room, and says what it left out.
#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "report/advice.h"
#include "report/blocks.h"
#include "report/escape.h"
#include "report/growth.h"
#include "report/histogram.h"
#include "report/layers.h"
#include "report/margins.h"
#include "report/phrases.h"
#include "report/printable.h"

namespace repdiff {
namespace {

// Escaping makes at most four bytes of one, so the heading stays under 7,000 bytes.
constexpr std::size_t kLongestText = 400;

struct Budget {
  std::size_t items;
  std::size_t bytes;
};
constexpr Budget kWarnings = {10, 4'000};
constexpr Budget kFailures = {20, 18'000};
constexpr Budget kRows = {100, 20'000};
constexpr Budget kFindings = {20, 4'000};
constexpr Budget kNotes = {10, 4'000};

std::string code(std::string_view text) { return markdown_code(clipped(text, kLongestText)); }

// line_of(item) for as many of the items as there is room for.
template <class Item>
std::string fitted(const std::vector<Item>& items, Budget budget, std::string_view noun,
                   auto line_of) {
  std::string text;
  std::size_t shown = 0;
  for (; shown < std::min(items.size(), budget.items); ++shown) {
    const std::string line = line_of(items[shown]);
    if (text.size() + line.size() > budget.bytes) break;
    text += line;
  }
  if (shown < items.size()) {
    text += fmt::format("\n*Left out: {}.*\n",
                        count_text(items.size() - shown, fmt::format("more {}", noun)));
  }
  return text;
}

std::string bullet_list(std::string_view title, const std::vector<std::string>& texts,
                        Budget budget, std::string_view noun) {
  if (texts.empty()) return {};
  return fmt::format("\n**{}**\n\n", title) +
         fitted(texts, budget, noun,
                [](const std::string& text) { return "- " + code(text) + "\n"; });
}

std::string failures(std::vector<Entry> entries, bool with_files) {
  std::erase_if(entries, [](const Entry& entry) { return entry.passed(); });
  if (entries.empty()) return {};
  const auto first_doubt = std::ranges::find_if(entries, is_in_doubt);
  const Entry* settled = first_doubt == entries.end() ? nullptr : &*first_doubt;
  return "\n**Failures**\n\n" + fitted(entries, kFailures, "failure", [&](const Entry& entry) {
           std::string text = fmt::format("- **{}** {}\n", status_text(entry.verdict()),
                                          code(name_of(entry, with_files)));
           for (const std::string& line : failure_lines(entry, false, &entry == settled))
             text += "  - " + code(line) + "\n";
           return text;
         });
}

std::string margins(const RunResult& run) {
  std::vector<std::string> lines;
  for (const EnvelopeCurve& curve : envelope_curves(run))
    lines.push_back(curve.name + ": " + margin_text(curve));
  return bullet_list("Envelope", lines, kFindings, "variable");
}

std::string table(std::vector<Entry> entries, const RunResult& run) {
  constexpr std::size_t kCells = 11;
  constexpr std::size_t kBars = 16;
  std::erase_if(entries, [](const Entry& e) {
    return !e.variable || (!has_counts(*e.variable) && !has_estimates(*e.variable));
  });
  if (entries.empty()) return {};
  const bool has_rules = !run.policy.empty() || !run.noise.empty();
  const bool has_growth =
      std::ranges::any_of(entries, [](const Entry& e) { return growth_of(*e.variable); });
  const auto row = [&](const Entry& entry) {
    std::vector<Cell> cells = cells_of(entry, has_many_files(run));
    cells.resize(kCells);
    std::string text = fmt::format("| {0}{1}{0} | {2} |", entry.passed() ? "" : "**", cells[0].text,
                                   code(cells[1].text));
    for (std::size_t i = 2; i < kCells; ++i) text += " " + xml_text(cells[i].text) + " |";
    if (has_rules) text += " " + code(entry.variable->policy_rule) + " |";
    if (const Slices* slices = growth_of(*entry.variable)) {
      text += fmt::format(" {} {} |", code(growth_sparkline(bins_of(*slices, kBars))),
                          code(onset_text(*entry.variable)));
    }
    return text + '\n';
  };
  return fmt::format(
      "\n| | variable | type | shape | differ | min-diff | max-diff | rel-diff | digits | max-ulp |"
      " histogram |{}{}\n|---|---|---|---|--:|--:|--:|--:|--:|--:|---|{}{}\n{}\n*Histogram {}.*\n",
      has_rules ? " judged by |" : "", has_growth ? " growth |" : "", has_rules ? "---|" : "",
      has_growth ? "---|" : "", fitted(entries, kRows, "row", row), kSparklineLegend);
}

}  // namespace

std::string markdown_report(const RunResult& run, const Style& /*style*/) {
  const std::vector<Entry> entries = ranked_entries(run.files);
  const std::string entry = entry_text(run);
  // Underlined, since "##" starts commands in CI logs.
  return fmt::format("{} repdiff: {}\n---\n\n{} against the reference {}\n\n{}\n",
                     run.verdict <= Verdict::close ? "✅" : "❌", name_of(run.verdict),
                     code(runs_text(run)), code(run.a),
                     code(run.error.empty() ? tally_text(run) : run.error)) +
         (entry.empty() ? "" : "\n" + code(entry) + "\n") +
         bullet_list("Warnings", run.warnings, kWarnings, "warning") +
         failures(entries, has_many_files(run)) + margins(run) + table(entries, run) +
         bullet_list("Findings", findings_of(run), kFindings, "finding") +
         bullet_list("Notes", notes_of(run), kNotes, "note");
}

}  // namespace repdiff
