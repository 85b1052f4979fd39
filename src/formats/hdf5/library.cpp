#include "formats/hdf5/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/error.h"

namespace repdiff::hdf5 {
namespace {

// Nothing is written, so the library need not tidy up at exit.
[[maybe_unused]] const herr_t skips_tidying = H5dont_atexit();

herr_t keep_innermost(unsigned depth, const H5E_error2_t* error, void* cause) {
  if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(cause) = error->desc;
  return 0;
}

// The parts of the format that new releases extend, as the library complains of them.
bool is_of_newer_release(std::string_view cause) {
  constexpr auto kComplaints = std::to_array<std::string_view>(
      {"bad superblock version", "version number for datatype", "version number for layout",
       "version # of encoded VDS", "version number for hyperslab", "version number for point",
       "unknown datatype class", "invalid reference type", "'fail if unknown' flag"});
  return std::ranges::any_of(kComplaints,
                             [&](std::string_view part) { return cause.find(part) != cause.npos; });
}

}  // namespace

LibraryLock::LibraryLock() {
  // A thread-safe build keeps this setting per thread.
  [[maybe_unused]] thread_local const herr_t silenced = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

std::string failure_cause() {
  std::string cause = "the HDF5 library gives no reason";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  if (unsigned major = 0, minor = 0, release = 0;
      is_of_newer_release(cause) && H5get_libversion(&major, &minor, &release) >= 0) {
    return fmt::format("it seems to need a newer HDF5 library than {}.{}.{} ({})", major, minor,
                       release, cause);
  }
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
