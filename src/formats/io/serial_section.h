#pragma once

#include <chrono>

#include "dataset/fault.h"
#include "kernel/kernel.h"

namespace repdiff {

// Held around every call into HDF5 or NetCDF-C, since neither need be thread-safe, and one calls
// the other. It may be nested.
class SerialSection {
 public:
  SerialSection();
  ~SerialSection();
  SerialSection(const SerialSection&) = delete;
  SerialSection& operator=(const SerialSection&) = delete;

  // The total time that threads have spent in serial sections.
  static std::chrono::nanoseconds time_held();

 private:
  LibraryCall call_;
  // Some filter plugins turn on flushing to zero as they load.
  PreciseArithmetic restores_mode_;
};

}  // namespace repdiff
