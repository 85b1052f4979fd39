#include "model/result.h"

#include <algorithm>
#include <cmath>

#include "model/text.h"

namespace repdiff {

Shape index_in_file(const VariableResult& variable, std::uint64_t position) {
  Shape index = unravel(position, variable.shape);
  for (std::size_t axis = 0; axis < variable.start.size(); ++axis)
    index[axis] += variable.start[axis];
  return index;
}

bool is_untested(const VariableResult& variable, std::optional<std::uint64_t> slice) {
  return std::ranges::any_of(variable.bound_checks, [&](const BoundCheck& check) {
    const bool is_meant = !slice || check.bounds.at.empty() || check.slice == *slice;
    return is_meant && !check.bounds.tested && !check.is_outside();
  });
}

std::string runs_text(const RunResult& result) {
  std::vector<std::string> paths;
  paths.reserve(result.runs.size());
  for (const Run& run : result.runs) paths.push_back(run.path);
  return list_text(paths, 3);
}

double typical_size(const Statistics& numbers) {
  if (numbers.has_fill_value && numbers.worst)
    return std::max(std::fabs(numbers.worst->a.number), std::fabs(numbers.worst->b.number));
  return std::hypot(numbers.norm_sum, numbers.norm_diff) / 2 /
         std::sqrt(static_cast<double>(numbers.compared));
}

std::optional<unsigned> digits_of_agreement(const Statistics& numbers) {
  if (numbers.mismatched > 0) return 0;
  if (numbers.max_rel == 0) return std::nullopt;
  // A value that cancels to nearly zero has lost its own digits, so the typical size counts
  // instead.
  const double of_typical = std::max(-numbers.min_diff, numbers.max_diff) / typical_size(numbers);
  const double error = of_typical > 0 ? std::min(numbers.max_rel, of_typical) : numbers.max_rel;
  // Without a logarithm, whose last bit may differ from one library to the next.
  unsigned digits = 0;
  double power = 10;
  for (; error * power <= 1; power *= 10) ++digits;
  return digits;
}

}  // namespace repdiff
