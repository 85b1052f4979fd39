// All that the user chooses about a comparison.
#pragma once

#include <atomic>
#include <cstdint>

#include "compare/selection.h"
#include "formats/raw/raw.h"
#include "kernel/accumulator.h"
#include "repdiff/verdict.h"

namespace repdiff {

// Counted in elements, and read by whoever draws it.
struct Progress {
  std::atomic<std::uint64_t> total{0};
  std::atomic<std::uint64_t> done{0};
};

// Where the work runs. No result depends on this.
struct Resources {
  Device device = Device::cpu;
  // For the decoded tiles of all threads; 0 for a share per thread.
  std::uint64_t memory = 0;
  Progress* progress = nullptr;
};

struct Settings {
  Tolerance tolerance;
  Selection selection;
  bool allow_missing = false;
  bool allow_extra = false;
  RawLayout raw;
  Resources resources;
};

}  // namespace repdiff
