// How stored elements turn into physical values. Readers describe this and hand out elements as
// they are; byte order, masks and packing are applied in one place, the kernel.
#pragma once

#include <bit>
#include <cstdint>

#include "model/dtype.h"
#include "model/error.h"

namespace repdiff {

static_assert(std::endian::native == std::endian::little, "repdiff needs a little-endian host");

// value = (stored * scale + offset) * factor, in float64 with each operation rounded.
struct Packing {
  double scale = 1;
  double offset = 0;
  double factor = 1;

  friend bool operator==(const Packing&, const Packing&) = default;
};

struct Encoding {
  static constexpr int kMaxMissing = 8;

  DType type = DType::f64;
  bool big_endian = false;
  bool packed = false;
  Packing packing{};

  // An element is masked if its bits, in host order and zero-extended, are among these.
  int missing_count = 0;
  std::uint64_t missing[kMaxMissing] = {};
  bool nan_is_missing = false;

  friend bool operator==(const Encoding&, const Encoding&) = default;

  void mask(std::uint64_t bits) {
    for (int i = 0; i < missing_count; ++i) {
      if (missing[i] == bits) return;
    }
    if (missing_count == kMaxMissing) throw Error("more than 8 different missing values");
    missing[missing_count++] = bits;
  }
};

}  // namespace repdiff
