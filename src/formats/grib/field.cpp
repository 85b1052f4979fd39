#include "formats/grib/field.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/error.h"

namespace repdiff::grib {
namespace {

constexpr std::uint64_t kMaxHeaderSize = std::uint64_t{16} << 20;
// Enough for the size of a PNG or JPEG 2000 image.
constexpr std::uint64_t kStartSize = 64;

}  // namespace

std::string Field::locate(std::string_view cause) const {
  return fmt::format("message {} at byte {}: {}", message_number, message.offset, cause);
}

const Headers& HeaderReader::read(const Field& field) {
  const auto load = [&](ByteRange Field::*section, std::string& into, std::uint64_t at_most) {
    const ByteRange range = field.*section;
    if (range == headers_.field.*section) return;
    const std::uint64_t size = std::min(range.size, at_most);
    if (size > kMaxHeaderSize) throw Error("a header section is larger than 16 MiB");
    into = size == 0 ? "" : window_.view(range.offset, size);
  };
  load(&Field::identification, headers_.identification, UINT64_MAX);
  load(&Field::local, headers_.local, UINT64_MAX);
  load(&Field::product, headers_.product, UINT64_MAX);
  load(&Field::grid, headers_.grid, UINT64_MAX);
  load(&Field::packing, headers_.packing, UINT64_MAX);
  load(&Field::bitmap, headers_.bitmap_start, kStartSize);
  load(&Field::data, headers_.data_start, kStartSize);
  headers_.field = field;
  return headers_;
}

std::string single_field_message(const InputFile& file, const Field& field) {
  std::string message;
  const auto append = [&](ByteRange range) {
    message.resize(message.size() + range.size);
    file.read(range.offset, std::as_writable_bytes(std::span(message).last(range.size)));
  };
  if (field.edition == 1) {
    append(field.message);
    return message;
  }
  for (const ByteRange section : {ByteRange{field.message.offset, 16}, field.identification,
                                  field.local, field.grid, field.product, field.packing}) {
    append(section);
  }
  constexpr std::string_view kNoBitmap("\0\0\0\6\6\xff", 6);
  if (field.bitmap.size == 0) message += kNoBitmap;
  message.reserve(message.size() + field.bitmap.size + field.data.size + 4);
  append(field.bitmap);
  append(field.data);
  message += "7777";
  for (std::size_t i = 0; i < 8; ++i) message[15 - i] = static_cast<char>(message.size() >> 8 * i);
  return message;
}

}  // namespace repdiff::grib
