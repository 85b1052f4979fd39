// Seeded, awkward input for the kernel's back ends. It needs no test framework, so that a GPU host
// can use it as it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "kernel/summary.h"
#include "plan/rule.h"

namespace repdiff::test {

struct Side {
  Encoding encoding;
  Quantity quantity;
  std::vector<std::byte> bytes;

  const void* at(std::size_t index) const { return bytes.data() + index * size_of(encoding.type); }
};

struct Case {
  std::string description;
  Side a;
  Side b;
  std::size_t count = 0;
  Rule rule;

  Pairing pairing() const { return {a.encoding, b.encoding, rule.config}; }
};

// Plain values of one float type, under any tolerance.
Case float_case(DType type, std::size_t count, std::uint64_t seed);

// Any two types up to 64 bits, with any byte order, masks, packing and tolerance.
Case mixed_case(std::size_t count, std::uint64_t seed);
// Integers packed by powers of two.
Case grid_case(std::size_t count, std::uint64_t seed);

// The same pairs in another order.
Case shuffled(const Case& original, std::uint64_t seed);

// One of the lengths around the sizes of vectors and blocks, or any other.
std::size_t awkward_length(std::uint64_t seed);

// By the definitions, one pair at a time.
Summary scalar_summary(const Case& input);

// The name of the first member in which two summaries differ; empty if there is none.
std::string first_difference(const Summary& x, const Summary& y);

}  // namespace repdiff::test
