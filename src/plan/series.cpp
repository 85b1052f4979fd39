#include "plan/series.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_map>

#include "dataset/fields.h"
#include "dataset/metadata.h"
#include "execute/slices.h"
#include "judge/statistics.h"
#include "judge/truth.h"
#include "judge/values.h"

namespace repdiff {
namespace {

// By time, fields of any date and step make one series, in the order in which they are valid.
Properties identity_keys_by(const Variable& field, const std::string& by) {
  Properties identity_keys = field.identity_keys();
  if (by != "time") return identity_keys;
  std::erase_if(identity_keys,
                [](const Property& f) { return f.name == "date" || f.name == "step"; });
  identity_keys.push_back({by, field.describe_field()->time_text});
  return identity_keys;
}

// Labels in several units, as "45m" and "1h" are, stay in the file's order.
void sort_by_label(Series& series) {
  std::set<std::string> units;
  for (std::string label : series.labels) {
    std::erase_if(label, [](char c) { return c < 'a' || c > 'z'; });
    if (!label.empty()) units.insert(label);
  }
  if (units.size() > 1) return;
  std::vector<std::size_t> order(series.labels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t i, std::size_t j) {
    return natural_less(series.labels[i], series.labels[j]);
  });
  Series sorted;
  for (const std::size_t i : order) {
    sorted.matches.push_back(series.matches[i]);
    sorted.labels.push_back(series.labels[i]);
  }
  series = std::move(sorted);
}

// A pattern for all the names, with `*` for the part that varies.
std::string common_name(const std::vector<Match>& fields) {
  const std::string& first = fields.front().named->name;
  std::size_t head = first.size();
  std::size_t tail = first.size();
  for (const Match& field : fields) {
    const std::string& name = field.named->name;
    head = std::min<std::size_t>(head, std::ranges::mismatch(first, name).in1 - first.begin());
    tail = std::min<std::size_t>(
        tail, std::mismatch(first.rbegin(), first.rend(), name.rbegin(), name.rend()).first -
                  first.rbegin());
  }
  if (fields.size() == 1) return first;
  const std::size_t from = head == 0 ? 0 : first.find_last_of("/=", head - 1) + 1;
  const std::size_t to =
      std::min(first.find('/', std::max(from, first.size() - tail)), first.size());
  return first.substr(0, from) + "*" + first.substr(to);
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

std::vector<Series> group_into_series(const std::vector<Match>& matches, const std::string& by) {
  std::vector<Series> all;
  std::unordered_map<std::string, std::size_t> by_key;
  for (const Match& match : matches) {
    const bool comparable = !by.empty() && match.a != nullptr && match.b != nullptr &&
                            match.a->identity_keys && match.a->error.empty() &&
                            match.b->error.empty() && match.a->shape == match.b->shape;
    const Properties identity_keys = comparable ? identity_keys_by(*match.a, by) : Properties();
    const auto varying = std::ranges::find(identity_keys, by, &Property::name);
    if (varying == identity_keys.end() || property_text(*varying).empty()) {
      all.push_back({{match}, {}});
      continue;
    }
    const auto [found, is_new] =
        by_key.emplace(identity_text(identity_keys, {by}) + shape_text(match.a->shape), all.size());
    Series& series = is_new ? all.emplace_back() : all[found->second];
    series.matches.push_back(match);
    series.labels.push_back(property_text(*varying));
  }
  for (Series& series : all) {
    if (series.labels.empty()) continue;
    sort_by_label(series);
    series.name = common_name(series.matches);
  }
  return all;
}

VariableResult join_series(const Series& series, const std::vector<VariableResult>& fields,
                           const Summaries& total, const std::string& by) {
  VariableResult joined = fields.front();
  const std::uint64_t count = element_count(joined.shape);
  joined.name = series.name;
  joined.bound_checks.clear();
  joined.dimensions.resize(joined.shape.size());
  joined.dimensions.insert(joined.dimensions.begin(), by);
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
    slices.all.push_back(slice_of(own.statistics, fields[i].extent));
    for (const BoundCheck& point : fields[i].bound_checks)
      joined.bound_checks.emplace_back(point).slice = i;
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
  find_first_differing(slices);
  const bool has_truth =
      std::ranges::all_of(fields, [](const auto& field) { return field.truth != nullptr; });
  joined.truth = has_truth ? weigh_against_truth(total.a_to_truth, total.b_to_truth) : nullptr;
  if (!judgement.passed() && limit_helps) judgement.would_pass = smallest_passing({}, numbers);
  if (!ulps_help) judgement.would_pass.ulps.reset();
  return joined;
}

}  // namespace repdiff
