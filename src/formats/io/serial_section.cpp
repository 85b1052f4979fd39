#include "formats/io/serial_section.h"

#include <atomic>
#include <cstdlib>
#include <mutex>

namespace repdiff {
namespace {

using Clock = std::chrono::steady_clock;

std::mutex library_mutex;
Clock::time_point locked_at;
std::atomic<std::chrono::nanoseconds::rep> nanoseconds_held{0};
thread_local int lock_depth = 0;

// The environment is the only setting that also reaches the files which the libraries open for
// themselves. It is changed before main(), while there is one thread.
[[maybe_unused]] const bool environment_is_set = [] {
  // Cluster file systems refuse locks. hdf5::File looks for a writer's lock itself.
  ::setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
  // Each input's data lies beside it. With a common prefix, both would read the same files.
  ::setenv("HDF5_EXTFILE_PREFIX", "${ORIGIN}", 1);
  ::unsetenv("HDF5_EXT_PREFIX");
  ::unsetenv("HDF5_VDS_PREFIX");
  // NetCDF-C would read rc files and AWS settings, which serve only remote access.
  ::setenv("NC_TEST_AWS_DIR", "/dev/null", 1);
  ::setenv("NCRCENV_IGNORE", "1", 1);
  return true;
}();

}  // namespace

SerialSection::SerialSection() {
  if (lock_depth++ > 0) return;
  library_mutex.lock();
  locked_at = Clock::now();
}

SerialSection::~SerialSection() {
  if (--lock_depth > 0) return;
  const std::chrono::nanoseconds held = Clock::now() - locked_at;
  nanoseconds_held.fetch_add(held.count(), std::memory_order_relaxed);
  library_mutex.unlock();
}

std::chrono::nanoseconds SerialSection::time_held() {
  return std::chrono::nanoseconds(nanoseconds_held.load(std::memory_order_relaxed));
}

}  // namespace repdiff
