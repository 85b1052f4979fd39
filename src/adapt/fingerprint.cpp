#include <algorithm>
#include <array>

#include "adapt/adapters.h"

namespace repdiff {
namespace {

// As a fingerprint would have kept it.
void strip(Dataset& dataset) {
  std::erase_if(dataset.attributes, [](const TextAttribute& own) { return own.is_provenance; });
  dataset.open_lines = nullptr;
  for (Variable& variable : dataset.variables) {
    variable.open_text = nullptr;
    variable.describe_field = nullptr;
    variable.identity_keys = nullptr;
  }
}

}  // namespace

void line_up_with_fingerprint(Pair& pair, const Scope& scope) {
  if (!pair.a->is_fingerprint && !pair.b->is_fingerprint) return;
  const Settings& settings = scope.settings;
  const bool has_fields = std::ranges::any_of(
      pair.a->variables, [](const Variable& own) { return own.key_scheme != 0; });
  const std::string& label = (pair.a->is_fingerprint ? pair.a : pair.b)->label;
  const bool is_exact_text =
      settings.criteria.tolerance.exact && (pair.a->open_lines || pair.b->open_lines);
  for (const auto& [is_given, option] :
       {std::pair(!settings.ranges.empty(), "--slice"),
        {settings.transpose, "--transpose"},
        {!settings.sort_keys.empty(), "--sort-by"},
        {!settings.where.empty(), "--where"},
        {settings.broadcast, "--broadcast"},
        {pair.truth != nullptr, "--truth"},
        {settings.wants_histograms, "--histogram"},
        {settings.sink != nullptr, "--diff"},
        {is_exact_text, "--exact on long text"},
        {has_fields && !settings.by.empty(), "--by across fields"}}) {
    if (is_given)
      throw Error(fmt::format("{} needs the values, which the fingerprint {} does not hold", option,
                              label));
  }
  for (DatasetPtr* side : {&pair.a, &pair.b}) {
    if ((*side)->open_lines) scope.usage.note_variables((*side)->variables);
    if (!(*side)->is_fingerprint) replace(*side, strip);
  }
}

}  // namespace repdiff
