// On a damaged heap of variable-length data, the HDF5 library may loop forever.
#pragma once

#include <cstdint>
#include <ctime>

#include "formats/io/input_file.h"

namespace repdiff::hdf5 {

// Blames the file and ends the process if this thread computes for longer than `seconds` while the
// watchdog lives. Waiting for a disk or a core does not count.
class Watchdog {
 public:
  Watchdog(const InputFile& file, double seconds);
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  // Many times what it takes to read that many variable-length values, however long they are.
  static double seconds_for(const InputFile& file, std::uint64_t values);

 private:
  timer_t timer_{};
  bool armed_ = false;
};

}  // namespace repdiff::hdf5
