#include "calibrate/doubts.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace repdiff {
namespace {

bool are_alike(const Distance& x, const Distance& y) {
  constexpr double kAlike = 0.01;
  if (x.worst == nullptr || y.worst == nullptr) return false;
  const auto gap = [](const Distance& own) { return own.worst->a.number - own.worst->b.number; };
  const auto is_near = [](double p, double q, double share) {
    return std::fabs(p - q) <= share * std::fabs(p);
  };
  // An offset that is as large in several places has its worst value in any of them.
  return is_near(x.rel_diff, y.rel_diff, kAlike) &&
         (x.worst->position == y.worst->position
              ? is_near(gap(x), gap(y), kAlike)
              : is_near(x.greatest, y.greatest, kAlike * kAlike));
}

std::optional<std::size_t> far_member(const Step& step, const Resolution& resolution) {
  constexpr double kFar = 1e4;
  std::vector<double> distances;
  for (const Distance& member : step.members) distances.push_back(member.greatest);
  const auto furthest =
      static_cast<std::size_t>(std::ranges::max_element(distances) - distances.begin());
  std::ranges::sort(distances);
  const double usual = std::max(distances[(distances.size() - 1) / 2], resolution.greatest);
  return distances.back() > kFar * usual ? std::optional(furthest) : std::nullopt;
}

}  // namespace

bool shares_offset(const MovedVariable& variable, double floors) {
  for (std::size_t i = 0; i < variable.steps.size(); ++i) {
    const Step& step = variable.steps[i];
    // Two single numbers may be alike by chance.
    if (step.members.size() < (step.is_field() ? 2 : 3) ||
        step.greatest() <= floors * variable.resolutions[i].greatest)
      continue;
    const auto is_like_first = [&](const Distance& own) { return are_alike(step.members[0], own); };
    // An offset shows as soon as anything does. Later, noise that has grown may hide it.
    return std::ranges::all_of(step.members, is_like_first);
  }
  return false;
}

std::optional<std::size_t> far_member(std::span<const MovedVariable> variables) {
  std::map<std::size_t, std::size_t> far_in;
  for (const MovedVariable& variable : variables) {
    for (std::size_t i = 0; i < variable.steps.size() && variable.steps[i].members.size() > 2;
         ++i) {
      const auto member = far_member(variable.steps[i], variable.resolutions[i]);
      if (!member) continue;
      if (2 * ++far_in[*member] > variables.size()) return member;
      break;
    }
  }
  return std::nullopt;
}

}  // namespace repdiff
