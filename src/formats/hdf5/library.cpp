#include "formats/hdf5/library.h"

#include <fmt/format.h>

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

}  // namespace

LibraryLock::LibraryLock() {
  // A thread-safe build keeps this setting per thread.
  [[maybe_unused]] thread_local const herr_t silenced = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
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
