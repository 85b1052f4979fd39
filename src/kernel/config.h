// What the kernel must know of the rule, so that one pass is enough to judge.
#pragma once

#include <cstdint>

#include "model/encoding.h"

namespace repdiff {

// The unit of distance: a step if there is one (1 for integers), else the ULPs of a float type.
struct DistanceUnit {
  DType type = DType::f64;
  double step = 0;

  friend bool operator==(const DistanceUnit&, const DistanceUnit&) = default;
};

// Fixed limits. A differing value is *beyond* them if it exceeds all three.
struct Limits {
  bool on = false;
  double atol = 0;
  double rtol = 0;
  std::uint64_t least_distance = 0;

  friend bool operator==(const Limits&, const Limits&) = default;
};

// A limit of unit * 2^k on |d|, where k is known only once all values are seen. Values whose
// relative difference exceeds `rtol` are *over the limit* for now, and are counted by the least k
// that would excuse them.
struct Threshold {
  bool on = false;
  double rtol = 0;
  double unit = 1;
  // A pair that lies wholly below this is left out, because compilers differ on flushing to zero.
  double flush_below = 0;

  friend bool operator==(const Threshold&, const Threshold&) = default;
};

struct KernelConfig {
  DistanceUnit distance_unit;
  Limits limits;
  Threshold threshold;
  // Whether to gather Summary::tail and Summary::whole, in terms of the reference's float type.
  bool tracks_tail = false;
  DType tail_type = DType::f64;
  // Whether to gather the reference's least and greatest value.
  bool tracks_range = false;

  friend bool operator==(const KernelConfig&, const KernelConfig&) = default;
};

// Whether Summary::tail and Summary::histogram count the same distances.
REPDIFF_SHARED bool tail_is_histogram(const KernelConfig& config) {
  return config.tracks_tail && config.distance_unit.step == 0 &&
         config.distance_unit.type == config.tail_type;
}

// All that stays the same from one block of a pair of variables to the next.
struct Pairing {
  Encoding a;
  Encoding b;
  KernelConfig config;
};

}  // namespace repdiff
