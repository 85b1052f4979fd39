#include "judge/slices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "judge/envelope.h"
#include "judge/statistics.h"
#include "judge/values.h"

namespace repdiff {
namespace {

Slice slice_of(Judgement judgement, const Extent& extent) {
  const bool fails = !judgement.passed();
  Statistics& numbers = judgement.statistics;
  if (numbers.differing + numbers.mismatched + numbers.failing == 0) numbers.worst.reset();
  numbers.ulp_histogram.shrink_to_fit();
  return {std::move(numbers), extent, fails};
}

// Orders fields as the worst position of one variable is chosen.
auto severity(const Statistics& numbers) {
  const bool mismatched = numbers.mismatched > 0;
  const double gap = numbers.worst && !mismatched
                         ? std::fabs(numbers.worst->a.number - numbers.worst->b.number)
                         : 0;
  return std::tuple(mismatched, numbers.failing > 0, gap);
}

}  // namespace

Slice judge_slice(const Rule& rule, const Summary& summary) {
  return slice_of(judge(rule, summary), extent_of(rule, summary));
}

void find_firsts(Slices& slices) {
  const auto first = [&](auto holds) -> std::optional<std::uint64_t> {
    const auto found = std::ranges::find_if(slices.all, holds);
    if (found == slices.all.end()) return std::nullopt;
    return found - slices.all.begin();
  };
  slices.first_differing = first([](const Slice& s) { return s.differing + s.mismatched > 0; });
  slices.first_failing = first(&Slice::fails);
}

VariableResult judge_series(const Series& series, std::span<const VariableResult> fields,
                            const SeriesTotal& total, const std::string& by) {
  VariableResult joined = fields.front();
  const std::uint64_t count = element_count(joined.shape);
  joined.name = series.name;
  joined.bound_checks.clear();
  joined.dimensions.resize(joined.shape.size());
  joined.dimensions.insert(joined.dimensions.begin(), by);
  if (!joined.start.empty()) joined.start.insert(joined.start.begin(), 0);
  joined.shape.insert(joined.shape.begin(), fields.size());
  Judgement& judgement = joined.judgement = {.verdict = joined.judgement.verdict,
                                             .statistics = statistics_of(total.pair)};
  Statistics& numbers = judgement.statistics;
  Slices& slices = joined.slices.emplace(Slices{by, {}, series.labels, {}, {}});

  bool limit_helps = true;
  bool ulps_help = true;
  std::size_t worst = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    Judgement own = fields[i].judgement;
    for (std::optional<Place>* place : {&own.statistics.worst, &own.evidence}) {
      if (*place) (*place)->position += i * count;
    }
    slices.all.push_back(slice_of(own, fields[i].extent));
    for (const BoundCheck& check : fields[i].bound_checks)
      joined.bound_checks.emplace_back(check).slice = i;
    numbers.failing += own.statistics.failing;
    numbers.excused += own.statistics.excused;
    if (!numbers.worst || severity(own.statistics) > severity(fields[worst].judgement.statistics)) {
      worst = i;
      numbers.worst = own.statistics.worst;
    }
    judgement.verdict = std::max(judgement.verdict, own.verdict);
    if (own.passed()) continue;
    limit_helps = limit_helps && !own.would_pass.is_auto() && !own.would_pass.norm_tol;
    ulps_help = ulps_help && own.would_pass.ulps;
    if (slices.first_failing) continue;
    slices.first_failing = i;
    judgement.reason = fmt::format("at {} {}, {}", by, series.labels[i], own.reason);
    judgement.evidence = own.evidence;
    joined.policy_rule = fields[i].policy_rule;
  }
  find_firsts(slices);
  const bool has_truth =
      std::ranges::all_of(fields, [](const auto& field) { return field.truth != nullptr; });
  joined.truth = has_truth ? weigh_against_truth(total.a_to_truth, total.b_to_truth) : nullptr;
  if (!judgement.passed() && limit_helps) judgement.would_pass = smallest_passing({}, numbers);
  if (!ulps_help) judgement.would_pass.ulps.reset();
  return joined;
}

}  // namespace repdiff
