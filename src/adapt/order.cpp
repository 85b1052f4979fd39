#include "adapt/adapters.h"

namespace repdiff {

void put_in_order(Pair& pair, const Settings& settings, bool is_only_run) {
  const Dataset& stated = pair.a->ordered > 0 || !is_only_run ? *pair.a : *pair.b;
  std::vector<std::string> names;
  for (std::size_t i = 0;
       settings.order.empty() && i < std::min(stated.ordered, stated.variables.size()); ++i)
    names.push_back(stated.variables[i].name);
  const ComputationOrder stored(names);
  const ComputationOrder& order = settings.order.empty() ? stored : settings.order;
  if (order.empty()) return;
  const std::size_t placed = sort_by_place(pair.matches, [&](const Match& match) {
    const std::optional<std::size_t> own = order.place_of(match.named->name);
    return own || match.named->is_attribute ? own : order.place_of(match.named->owner);
  });
  for (std::size_t i = 0; i < placed; ++i) pair.matches[i].is_ordered = true;
}

}  // namespace repdiff
