// Lets a GPU thread tell with a few comparisons that a pair is no new maximum ("record").
#pragma once

#include "kernel/cuda/block.h"

namespace repdiff::cuda {

template <class T>
REPDIFF_SHARED T greater(T a, T b) {
  return a > b ? a : b;
}
template <class T>
REPDIFF_SHARED T lesser(T a, T b) {
  return a < b ? a : b;
}

// A pair inside all of these cannot matter to tally_records.
template <class Source>
struct Gates {
  using Float = typename Source::Float;

  double least_diff = HUGE_VAL;
  double greatest_diff = -HUGE_VAL;
  Float least_a = -HUGE_VALF;
  Float greatest_a = HUGE_VALF;
  Float relative_factor = 0;
  typename Source::Distance distance = 0;

  REPDIFF_SHARED bool stop(Float a, Float b, typename Source::Distance apart) const {
    const double d = double{a} - double{b};
    bool outside = d < least_diff;
    outside |= d > greatest_diff;
    outside |= apart > distance;
    outside |= std::fabs(a - b) * relative_factor > larger_magnitude(a, b);
    outside |= a < least_a;
    outside |= a > greatest_a;
    return outside;
  }

  // Uses the block's records, which are broken far less often than the thread's own.
  REPDIFF_SHARED void tighten(const KernelConfig& config, const BlockMemory& memory,
                              unsigned thread) {
    std::uint64_t low = latest(memory.extremes[kMinDiff]);
    std::uint64_t high = latest(memory.extremes[kMaxDiff]);
    // This thread may yet tie with the record, at a lower position.
    const double record = ordered_value(greater(low, high));
    if (record >= 0 && memory.argmax_keys[kGreatestDiff][thread] < magnitude_key({record, 0})) {
      const std::uint64_t below = order_key(record > 0 ? record : -0.0) - 1;
      low = lesser(low, below);
      high = lesser(high, below);
    }
    least_diff = -ordered_value(low);
    greatest_diff = ordered_value(high);
    relative_factor = gate_factor<Float>(
        relative_threshold(config, bits_as<double>(latest(memory.extremes[kMaxRelative]))));
    std::uint64_t farthest = latest(memory.extremes[kMaxDistance]);

    // A pair is beyond the limits only if it exceeds all, so one gate is enough.
    const Limits& limits = config.limits;
    if (limits.on && limits.rtol == 0 && limits.least_distance > 0) {
      farthest = lesser(farthest, limits.least_distance - 1);
    } else if (limits.on && limits.rtol == 0) {
      least_diff = greater(least_diff, -limits.atol);
      greatest_diff = lesser(greatest_diff, limits.atol);
    }
    distance = static_cast<typename Source::Distance>(farthest);
    if (config.tracks_range) {
      least_a = static_cast<Float>(-ordered_value(latest(memory.extremes[kLeastA])));
      greatest_a = static_cast<Float>(ordered_value(latest(memory.extremes[kGreatestA])));
    }
  }
};

}  // namespace repdiff::cuda
