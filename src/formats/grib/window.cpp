#include "formats/grib/window.h"

#include <algorithm>

#include "model/error.h"

namespace repdiff::grib {

std::string_view Window::view_some(std::uint64_t offset, std::size_t count) {
  if (offset >= size()) return {};
  return view(offset, std::min<std::uint64_t>(count, size() - offset));
}

void Window::refill(std::uint64_t offset, std::size_t count) {
  if (offset > size() || count > size() - offset) throw_data_too_short();
  start_ = UINT64_MAX;
  const std::span<char> bytes =
      buffer_.take<char>(std::min<std::uint64_t>(std::max(count, read_ahead_), size() - offset));
  file_.read(range_.offset + offset, std::as_writable_bytes(bytes));
  start_ = offset;
  held_ = {bytes.data(), bytes.size()};
}

void throw_data_too_short() {
  throw Error("the data section is too short for the values that it should hold");
}

}  // namespace repdiff::grib
