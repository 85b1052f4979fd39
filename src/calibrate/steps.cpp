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

std::vector<Step> steps_of(const Course& course, std::span<const Member> members) {
  std::vector<Step> steps;
  for (const Stage& stage : course) {
    const auto variable_of = [&](const Member& member) -> const VariableResult& {
      return member[stage.file].variables[stage.variable];
    };
    const VariableResult& first = variable_of(members.front());
    if (!first.slices) {
      Step& step = steps.emplace_back(Step{stage, "", first.extent, 0, 0, {}});
      for (const Member& member : members)
        add_member(step, variable_of(member).judgement.statistics);
      continue;
    }
    const Slices& slices = *first.slices;
    for (std::size_t i = 0; i < slices.all.size(); ++i) {
      Step& step =
          steps.emplace_back(Step{stage,
                                  slices.labels.empty() ? std::to_string(i) : slices.labels[i],
                                  slices.all[i].extent,
                                  0,
                                  0,
                                  {}});
      for (const Member& member : members)
        add_member(step, variable_of(member).slices.value().all[i]);
    }
  }
  return steps;
}

}  // namespace repdiff
