// For --by on fields, where each step, level or member is a variable of its own: those that differ
// in nothing else are reported as one variable, with a slice for each.
#include <algorithm>
#include <numeric>
#include <set>

#include "adapt/adapters.h"
#include "dataset/fields.h"
#include "dataset/metadata.h"

namespace repdiff {
namespace {

// By time, fields of any date and step make one series, in the order in which they are valid.
Properties identity_keys_by(const Variable& field, const std::string& by) {
  Properties keys = field.identity_keys();
  if (by != "time") return keys;
  std::erase_if(keys, [](const Property& f) { return f.name == "date" || f.name == "step"; });
  keys.push_back({by, field.describe_field()->time_text});
  return keys;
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
std::string common_name(const std::vector<const Match*>& fields) {
  const std::string& first = fields.front()->named->name;
  std::size_t head = first.size();
  std::size_t tail = first.size();
  for (const Match* field : fields) {
    const std::string& name = field->named->name;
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

void note_use_of_by(const Pair& pair, const Scope& scope) {
  const Settings& settings = scope.settings;
  const auto has_axis = [&](const Variable* v) {
    return v != nullptr && axis_named(settings.by, *v);
  };
  const auto has_slices = [&](const Series& each) {
    return !each.labels.empty() || has_axis(each.matches.front()->a) ||
           has_axis(each.matches.front()->b);
  };
  // A calibrated policy brings its own dimension, which what is selected need not have.
  if (std::ranges::any_of(pair.series, has_slices) ||
      std::ranges::any_of(settings.rules, &PolicyRule::is_learnt))
    scope.usage.note_by();
}

}  // namespace

void group_into_series(Pair& pair, const Scope& scope) {
  const std::string& by = scope.settings.by;
  std::vector<Series>& all = pair.series;
  all.reserve(pair.matches.size());
  std::unordered_map<std::string, std::size_t> by_key;
  for (const Match& match : pair.matches) {
    const bool comparable = !by.empty() && match.is_readable() && match.a->identity_keys &&
                            match.a->shape == match.b->shape && !match.is_broadcast;
    const Properties keys = comparable ? identity_keys_by(*match.a, by) : Properties();
    const auto varying = std::ranges::find(keys, by, &Property::name);
    if (varying == keys.end() || property_text(*varying).empty()) {
      all.push_back({{&match}, {}});
      continue;
    }
    const auto [found, is_new] =
        by_key.emplace(identity_text(keys, {by}) + shape_text(match.a->shape), all.size());
    Series& series = is_new ? all.emplace_back() : all[found->second];
    series.matches.push_back(&match);
    series.labels.push_back(property_text(*varying));
  }
  for (Series& series : all) {
    if (series.labels.empty()) continue;
    sort_by_label(series);
    series.name = common_name(series.matches);
  }
  if (!pair.untyped && !pair.is_left_out) note_use_of_by(pair, scope);
}

}  // namespace repdiff
