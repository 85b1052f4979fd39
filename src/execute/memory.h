// Keeps the buffers of all threads together under a cap, by making threads take turns.
#pragma once

#include <cstdint>

namespace repdiff {

// Waits until `bytes` fit beside the process's other reservations, or there are none. A thread
// must not hold two. A `cap` of 0 stands for half of the machine's memory.
class MemoryReservation {
 public:
  MemoryReservation(std::uint64_t bytes, std::uint64_t cap);
  ~MemoryReservation();
  MemoryReservation(const MemoryReservation&) = delete;
  MemoryReservation& operator=(const MemoryReservation&) = delete;

 private:
  std::uint64_t bytes_;
};

}  // namespace repdiff
