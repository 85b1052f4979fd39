#include "report/truth.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "model/text.h"
#include "report/phrases.h"

namespace repdiff {
namespace {

std::pair<const Statistics&, const Statistics&> closer_and_farther(const Truth& truth) {
  if (truth.closer == Truth::Closer::b) return {truth.b, truth.a};
  return {truth.a, truth.b};
}

}  // namespace

std::string_view name_of(Truth::Closer closer) {
  constexpr std::array<std::string_view, 3> kNames = {"tie", "a", "b"};
  return kNames.at(static_cast<std::size_t>(closer));
}

double error_ratio(const Truth& truth) {
  if (truth.closer == Truth::Closer::tie) return 1;
  const auto [closer, farther] = closer_and_farther(truth);
  return closer.mismatched != farther.mismatched ? HUGE_VAL : farther.norm_diff / closer.norm_diff;
}

std::string closer_text(const Truth& truth) {
  const auto [closer, farther] = closer_and_farther(truth);
  const bool exact = closer.differing + closer.mismatched == 0;
  if (truth.closer == Truth::Closer::tie) return exact ? "both are exact" : "neither is closer";
  const char side = truth.closer == Truth::Closer::a ? 'A' : 'B';
  if (exact) return fmt::format("{} is exact", side);
  if (closer.mismatched != farther.mismatched)
    return fmt::format("{} has fewer NaNs, infinities or masks out of place", side);
  const double ratio = error_ratio(truth);
  if (ratio < 1.05) return fmt::format("{} is barely closer", side);
  return fmt::format("{} is {} times closer", side, number_text(ratio, ratio < 10 ? 2 : 3));
}

void write_truths(Page& page, const std::vector<Entry>& entries, bool with_files) {
  std::vector<std::vector<Cell>> rows;
  for (const Entry& entry : entries) {
    const Truth* truth = entry.variable->truth.get();
    if (truth == nullptr) continue;
    std::vector<Cell>& cells = rows.emplace_back(1, Cell{name_of(entry, with_files)});
    for (const Statistics* side : {&truth->a, &truth->b}) {
      cells.insert(cells.end(),
                   {{scientific(side->rms_diff)}, {ulp_text(side->max_ulp)}, {digits_text(*side)}});
    }
    cells.push_back({closer_text(*truth), TextStyle::bold});
  }
  if (rows.empty()) return;
  page.gap();
  page.table({{.title = "against the truth", .may_overflow = true},
              {"A rms-error", true},
              {.title = "max-ulp", .right_aligned = true, .drop_order = 1},
              {"digits", true},
              {"B rms-error", true},
              {.title = "max-ulp", .right_aligned = true, .drop_order = 1},
              {"digits", true},
              {""}},
             std::move(rows));
}

std::string truth_tally(const RunResult& run) {
  std::array<std::uint64_t, 3> counts{};
  for (const FileResult& file : run.files) {
    for (const VariableResult& variable : file.variables) {
      if (variable.truth) ++counts.at(static_cast<std::size_t>(variable.truth->closer));
    }
  }
  constexpr std::array<std::string_view, 3> kWho = {"neither", "A", "B"};
  std::vector<std::string> parts;
  for (const std::size_t i : {1, 2, 0}) {
    if (counts[i] > 0) parts.push_back(fmt::format("{} in {}", kWho[i], count_text(counts[i])));
  }
  return parts.empty() ? "" : fmt::format("closer to the truth: {}", fmt::join(parts, ", "));
}

}  // namespace repdiff
