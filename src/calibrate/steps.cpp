#include "calibrate/steps.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace repdiff {
namespace {

void add_member(Step& step, const Statistics& numbers, const Extent& extent) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  const bool differs = numbers.differing > 0 && numbers.worst;
  step.members.push_back({std::min(std::max({0.0, -numbers.min_diff, numbers.max_diff}), kLargest),
                          std::min(numbers.rel_diff, kLargest), differs ? &*numbers.worst : nullptr,
                          &extent.profiles, numbers.max_rel,
                          16 * numbers.differing <= numbers.compared && numbers.max_ulp <= 64});
  step.compared = numbers.compared;
  step.rms_sum = std::max(step.rms_sum, rms_sum_of(numbers));
}

}  // namespace

bool Step::is_moved() const {
  return std::ranges::any_of(members, [](const Distance& member) { return member.worst; });
}

bool Step::only_flips() const { return std::ranges::all_of(members, &Distance::only_flips); }

double Step::greatest() const {
  return std::ranges::max(members, {}, &Distance::greatest).greatest;
}

double rms_sum_of(const Statistics& numbers) {
  return numbers.norm_sum / std::sqrt(std::max(static_cast<double>(numbers.compared), 1.0));
}

std::vector<Step> steps_of(const FileSeries& series, std::span<const Member> members) {
  std::vector<Step> steps;
  for (const SeriesEntry& entry : series) {
    const VariableResult& first = members.front().files[entry.file].variables[entry.variable];
    const std::optional<Slices>& slices = first.slices;
    for (std::size_t i = 0; i < (slices ? slices->all.size() : 1); ++i) {
      Step& step = steps.emplace_back();
      step.entry = entry;
      step.extent = slices ? slices->all[i].extent : first.extent;
      if (slices)
        step.at = slices->labels.empty() ? std::to_string(slices->start + i) : slices->labels[i];
      for (const Member& member : members) {
        const VariableResult& own = member.files[entry.file].variables[entry.variable];
        add_member(step, own.slices ? own.slices->all[i] : own.judgement.statistics,
                   own.slices ? own.slices->all[i].extent : own.extent);
      }
    }
  }
  return steps;
}

}  // namespace repdiff
