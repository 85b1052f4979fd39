#include "execute/memory.h"

#include <unistd.h>

#include <condition_variable>
#include <mutex>

namespace repdiff {
namespace {

std::mutex reservation_mutex;
std::condition_variable memory_released;
std::uint64_t reserved_bytes = 0;

std::uint64_t half_of_memory() {
  static const auto bytes =
      static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) / 2 * ::sysconf(_SC_PAGESIZE));
  return bytes;
}

}  // namespace

MemoryReservation::MemoryReservation(std::uint64_t bytes, std::uint64_t cap) : bytes_(bytes) {
  if (cap == 0) cap = half_of_memory();
  std::unique_lock lock(reservation_mutex);
  memory_released.wait(lock, [&] { return reserved_bytes == 0 || reserved_bytes + bytes <= cap; });
  reserved_bytes += bytes;
}

MemoryReservation::~MemoryReservation() {
  const std::lock_guard lock(reservation_mutex);
  reserved_bytes -= bytes_;
  memory_released.notify_all();
}

}  // namespace repdiff
