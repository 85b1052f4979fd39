#include "adapt/adapt.h"

#include <algorithm>
#include <map>

#include "adapt/adapters.h"
#include "model/text.h"

namespace repdiff {
namespace {

// Each dataset is renamed once, so that the pairs go on sharing A.
class Renamer {
 public:
  explicit Renamer(const std::vector<Renaming>& renamings) : renamings_(renamings) {}

  void apply(Pair& pair) {
    std::vector<std::string> failures;
    for (DatasetPtr* side : {&pair.a, &pair.b, &pair.truth}) {
      if (renamings_.empty() || !*side || (*side)->is_unnamed) continue;
      try {
        *side = renamed_once(*side);
      } catch (const Error& error) {
        failures.emplace_back(error.what());
      }
    }
    if (!failures.empty()) throw Error(failures_text(failures));
  }

 private:
  DatasetPtr renamed_once(const DatasetPtr& original) {
    if (const auto known = done_.find(original); known != done_.end()) return known->second;
    DatasetPtr result = original;
    rename_variables(result, renamings_);
    return done_[original] = result;
  }

  const std::vector<Renaming>& renamings_;
  std::map<DatasetPtr, DatasetPtr> done_;
};

void adapt_pair(Pair& pair, const Scope& scope, Renamer& renamer, bool is_only_run) {
  const Settings& settings = scope.settings;
  line_up_with_fingerprint(pair, scope);
  split_into_fields(pair, settings);
  split_into_columns(pair, settings.selection);
  renamer.apply(pair);
  infer_shapes(pair, settings);
  const TrueValues truth = match_truth(pair, scope);
  fall_back_on_bytes(pair, scope);
  select_matches(pair, scope);
  if (!pair.untyped) {
    align_epochs(pair, settings.selection);
    attach_truth(pair, truth);
    for (Match& match : pair.matches) {
      pair.left_out.values += slice(pair, match, scope);
      transpose(pair, match, settings);
    }
    sort_by_keys(pair, scope);
    broadcast(pair, settings);
    apply_mask(pair, scope);
    check_truth(pair, settings);
    put_in_order(pair, settings, is_only_run);
  }
  group_into_series(pair, scope);
}

// For directories, judge/run.cpp does this once all files have been seen.
void check_options_applied(const Pair& pair, const Scope& scope) {
  if (scope.in_directory || pair.untyped || std::ranges::none_of(pair.matches, &Match::is_paired))
    return;
  std::set<std::string> dimensions;
  for (const Match& match : pair.matches)
    dimensions.insert(match.named->dimensions.begin(), match.named->dimensions.end());
  scope.usage.check_alignment(dimensions);
}

template <class Step>
void attempt(Pair& pair, Step step) {
  try {
    if (pair.error.empty()) step();
  } catch (const std::exception& error) {
    pair.error = error.what();
    pair.series.clear();
  }
}

}  // namespace

std::vector<Pair> adapt(const Inputs& inputs, const Scope& scope) {
  Renamer renamer(scope.settings.renamings);
  std::vector<Pair> pairs;
  for (const DatasetPtr& run : inputs.runs) {
    Pair& pair = pairs.emplace_back(Pair{inputs.a, run, inputs.truth});
    attempt(pair, [&] { adapt_pair(pair, scope, renamer, inputs.runs.size() == 1); });
  }
  for (Pair& pair : pairs) attempt(pair, [&] { check_options_applied(pair, scope); });
  return pairs;
}

}  // namespace repdiff
