#include "formats/hdf5/library.h"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "model/error.h"

namespace repdiff::hdf5 {
namespace {

using Clock = std::chrono::steady_clock;

std::mutex library_mutex;
Clock::time_point locked_at;
std::atomic<std::chrono::nanoseconds::rep> nanoseconds_held{0};
thread_local int lock_depth = 0;

// The environment is the only setting that also reaches the files which the libraries open for
// themselves. It is changed before main(), while there is one thread.
[[maybe_unused]] const bool environment_is_set = [] {
  // Cluster file systems refuse locks. File looks for a writer's lock itself.
  ::setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
  // Each input's data lies beside it. With a common prefix, both would read the same files.
  ::setenv("HDF5_EXTFILE_PREFIX", "${ORIGIN}", 1);
  ::unsetenv("HDF5_EXT_PREFIX");
  ::unsetenv("HDF5_VDS_PREFIX");
  // NetCDF-C would read rc files and AWS settings, which serve only remote access.
  ::setenv("NC_TEST_AWS_DIR", "/dev/null", 1);
  ::setenv("NCRCENV_IGNORE", "1", 1);
  // Nothing is written, so the library need not tidy up at exit.
  H5dont_atexit();
  return true;
}();

herr_t keep_innermost(unsigned depth, const H5E_error2_t* error, void* cause) {
  if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(cause) = error->desc;
  return 0;
}

}  // namespace

LibraryLock::LibraryLock() {
  if (lock_depth++ > 0) return;
  library_mutex.lock();
  locked_at = Clock::now();
  // A thread-safe build keeps this setting per thread.
  [[maybe_unused]] thread_local const herr_t silenced = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

LibraryLock::~LibraryLock() {
  if (--lock_depth > 0) return;
  const std::chrono::nanoseconds held = Clock::now() - locked_at;
  nanoseconds_held.fetch_add(held.count(), std::memory_order_relaxed);
  library_mutex.unlock();
}

std::chrono::nanoseconds LibraryLock::time_held() {
  return std::chrono::nanoseconds(nanoseconds_held.load(std::memory_order_relaxed));
}

std::string failure_cause() {
  std::string cause = "the HDF5 library gives no reason";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  // Failed reads go on to list the time, descriptors and addresses.
  return cause.substr(0, cause.find(": time = "));
}

void throw_failure(std::string_view action) {
  throw Error(fmt::format("cannot {}: {}", action, failure_cause()));
}

Id::~Id() {
  if (!is_open()) return;
  const LibraryLock lock;
  H5Idec_ref(id_);
}

Shape shape_of(hid_t space) {
  std::array<hsize_t, H5S_MAX_RANK> lengths{};
  if (check(H5Sget_simple_extent_ndims(space), "read the shape") > H5S_MAX_RANK) {
    throw Error("more than 32 dimensions");
  }
  const int rank =
      check(H5Sget_simple_extent_dims(space, lengths.data(), nullptr), "read the shape");
  if (rank == 0 && H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  return {lengths.begin(), lengths.begin() + rank};
}

}  // namespace repdiff::hdf5
