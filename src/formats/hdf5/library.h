// Calling the HDF5 library: its lock, its identifiers and its errors.
#pragma once

#include <hdf5.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/io/serial_section.h"
#include "model/box.h"

namespace repdiff::hdf5 {

// Held around every call into HDF5. It may be nested.
class LibraryLock {
 public:
  LibraryLock();

 private:
  SerialSection section_;
};

// Why this thread's last call into the library failed.
std::string failure_cause();

// Throws Error: "cannot <action>: <cause>".
[[noreturn]] void throw_failure(std::string_view action);

template <class Result>
Result check(Result result, std::string_view action) {
  if (result < 0) throw_failure(action);
  return result;
}

// Owns an identifier of any kind, and takes the lock to release it.
class Id {
 public:
  Id() = default;
  // Throws Error if `id` stands for a failure.
  Id(hid_t id, std::string_view action) : id_(check(id, action)) {}
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Id& operator=(Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Id();

  operator hid_t() const { return id_; }
  bool is_open() const { return id_ >= 0; }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

// Frees the variable-length values that a read has allocated, when it goes out of scope.
class Reclaimer {
 public:
  Reclaimer(hid_t type, hid_t space, void* records)
      : type_(type), space_(space), records_(records) {}
  ~Reclaimer() { H5Dvlen_reclaim(type_, space_, H5P_DEFAULT, records_); }
  Reclaimer(const Reclaimer&) = delete;
  Reclaimer& operator=(const Reclaimer&) = delete;

 private:
  hid_t type_;
  hid_t space_;
  void* records_;
};

// For calls of the form get(buffer, size), which return the length when given no buffer.
template <class Get>
std::string fetch_name(Get get) {
  std::string name(static_cast<std::size_t>(check(get(nullptr, 0), "read a name")), '\0');
  check(get(name.data(), name.size() + 1), "read a name");
  return name;
}

// A null dataspace has the shape {0}.
Shape shape_of(hid_t space);

// The library's sizes are as wide as a Shape's, but not always of the same type.
using Sizes = std::vector<hsize_t>;
inline Sizes to_sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

}  // namespace repdiff::hdf5
