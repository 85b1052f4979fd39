#include "kernel/cuda/totals.h"

#include "kernel/wide.h"

namespace repdiff::cuda {

void merge_results(Summary& summary, const Launch& launch, unsigned blocks, const Results& results,
                   std::uint64_t first_position) {
  const Totals& totals = results.totals;
  const auto row = [&](int index) { return static_cast<std::uint64_t>(totals.rows[index]); };
  const auto extreme = [&](Extreme kind) { return ordered_value(totals.extremes[kind]); };
  Summary part;
  part.count = launch.count;
  for (int width = 0; width < kWidths; ++width) {
    part.compared += part.histogram[width] = row(width);
    part.tail[width] = static_cast<std::uint64_t>(totals.tail[width]);
  }
  part.differing = row(kDiffering);
  part.mismatched = row(kMismatched);
  part.non_finite = row(kNonFinite);
  part.beyond = row(kBeyond);
  part.significant = row(kSignificant);
  part.significant_exponents = totals.rows[kSignificantExponents];
  part.same_bits = row(kUnlikeBits) == 0;
  part.whole = row(kFractional) == 0;
  part.min_diff = 0.0 - extreme(kMinDiff);
  part.max_diff = extreme(kMaxDiff);
  part.least_a = -extreme(kLeastA);
  part.greatest_a = extreme(kGreatestA);
  part.max_distance = totals.extremes[kMaxDistance];
  for (int kind = 0; kind < kSumKinds; ++kind) part.sums[kind].add(totals.limbs[kind]);
  for (int i = 0; i < kExcuseCount; ++i)
    part.over_limit.add(kLeastExcuse + i, totals.over_limit[i]);

  for (unsigned block = 0; block < blocks; ++block) {
    for (int kind = 0; kind < kArgmaxKinds; ++kind) {
      const BlockArgmax& argmax = results.argmaxes[block][kind];
      const std::uint64_t position = first_position + argmax.position;
      if (argmax.key == 0 || !part.argmaxes[kind].yields_to(argmax.key, position)) continue;
      part.argmaxes[kind] = {argmax.key, position, sample_of(launch.pairing.a, argmax.a, 0),
                             sample_of(launch.pairing.b, argmax.b, 0)};
    }
  }
  summary.merge(part);
}

}  // namespace repdiff::cuda
