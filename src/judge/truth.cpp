#include "judge/truth.h"

#include "judge/statistics.h"

namespace repdiff {

std::shared_ptr<const Truth> weigh_against_truth(const Summary& a, const Summary& b) {
  Truth truth{statistics_of(a), statistics_of(b)};
  // A NaN where the truth has a number is worse than any error.
  const std::pair of_a(truth.a.mismatched, truth.a.norm_diff);
  const std::pair of_b(truth.b.mismatched, truth.b.norm_diff);
  if (of_a != of_b) truth.closer = of_a < of_b ? Truth::Closer::a : Truth::Closer::b;
  return std::make_shared<Truth>(std::move(truth));
}

}  // namespace repdiff
