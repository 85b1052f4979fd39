#pragma once

#include <chrono>

namespace repdiff {

// Held around every call into HDF5 or NetCDF-C, since neither need be thread-safe, and one calls
// the other. It may be nested.
class SerialSection {
 public:
  SerialSection();
  ~SerialSection();
  SerialSection(const SerialSection&) = delete;
  SerialSection& operator=(const SerialSection&) = delete;

  // How long threads have been in one, in all.
  static std::chrono::nanoseconds time_held();
};

}  // namespace repdiff
