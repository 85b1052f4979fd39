// Two runs of stored elements in, one mergeable summary out.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel/config.h"
#include "kernel/summary.h"

namespace repdiff {

// Adds `count` pairs, numbered from `first_position`, on the calling thread.
void accumulate(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                std::size_t count, std::uint64_t first_position);

// Records the values at each argmax that lies among these pairs.
void take_samples(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                  std::size_t count, std::uint64_t first_position);

// Rounds to nearest and keeps subnormals while it lives, whatever mode the caller, or a library
// that was built with fast math, has set for this thread.
class PreciseArithmetic {
 public:
  PreciseArithmetic();
  ~PreciseArithmetic();
  PreciseArithmetic(const PreciseArithmetic&) = delete;
  PreciseArithmetic& operator=(const PreciseArithmetic&) = delete;

 private:
  std::uint64_t callers_mode_;
};

}  // namespace repdiff
