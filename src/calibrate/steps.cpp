#include "calibrate/steps.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace repdiff {
namespace {

void add_member(Step& step, const Statistics& numbers) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  const bool differs = numbers.differing > 0 && numbers.worst;
  step.members.push_back({std::min(std::max({0.0, -numbers.min_diff, numbers.max_diff}), kLargest),
                          std::min(numbers.rel_diff, kLargest),
                          differs ? &*numbers.worst : nullptr});
  step.compared = numbers.compared;
  if (numbers.compared == 0) return;
  step.rms_sum =
      std::max(step.rms_sum, numbers.norm_sum / std::sqrt(static_cast<double>(numbers.compared)));
}

}  // namespace

bool Step::is_moved() const {
  return std::ranges::any_of(members, [](const Distance& member) { return member.worst; });
}

std::vector<Step> steps_of(const FileSeries& series, std::span<const Member> members) {
  std::vector<Step> steps;
  for (const SeriesEntry& entry : series) {
    const VariableResult& first = members.front()[entry.file].variables[entry.variable];
    const std::optional<Slices>& slices = first.slices;
    for (std::size_t i = 0; i < (slices ? slices->all.size() : 1); ++i) {
      Step& step = steps.emplace_back();
      step.entry = entry;
      step.extent = slices ? slices->all[i].extent : first.extent;
      if (slices)
        step.at = slices->labels.empty() ? std::to_string(slices->start + i) : slices->labels[i];
      for (const Member& member : members) {
        const VariableResult& own = member[entry.file].variables[entry.variable];
        add_member(step, own.slices ? own.slices->all[i] : own.judgement.statistics);
      }
    }
  }
  return steps;
}

}  // namespace repdiff
