// How a field's values are stored, and who decodes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "formats/grib/field.h"
#include "model/encoding.h"

namespace repdiff::grib {

// All but `library` are shortcuts, taken only for headers that are fully understood.
enum class Decoder : std::uint8_t { library, flat, constant, simple, complex, ccsds, png, jpeg };

// Templates 5.2 and 5.3.
struct ComplexHeader {
  int missing_kinds = 0;
  std::uint64_t groups = 0;
  unsigned least_width = 0;
  unsigned width_bits = 0;
  std::uint64_t least_length = 0;
  std::uint64_t length_increment = 0;
  std::uint64_t last_length = 0;
  unsigned length_bits = 0;
  unsigned differencing_order = 0;
  unsigned descriptor_size = 0;
};

// Template 5.42.
struct CcsdsHeader {
  unsigned flags = 0;
  unsigned block_size = 0;
  unsigned reference_interval = 0;
};

struct Storage {
  Decoder decoder = Decoder::library;
  // The encoding of the decoder's output.
  Encoding encoding;
  // 0 unless the packing is linear.
  double step = 0;

  // The decimal scale of a field that is constant and not zero.
  std::int64_t unapplied_scale = 0;
  // According to the header.
  bool holds_integers = false;
  std::uint64_t points = 0;
  // The points that have a value. With a bitmap, GRIB 1 does not say.
  std::optional<std::uint64_t> values;
  // Without their sections' headers.
  ByteRange bitmap;
  ByteRange data;

  unsigned bits = 0;
  ComplexHeader complex;
  CcsdsHeader ccsds;

  bool has_bitmap() const { return bitmap.offset != 0; }
  // Whether reaching a value means decoding all before it.
  bool is_sequential() const;
  // Roughly, in nanoseconds a point.
  double decode_cost() const;
};

// Throws Error for any damage that the headers alone show.
Storage plan_storage(const Headers& headers, std::uint64_t points);

// What, besides the bytes of the bitmap and the data, decides the values.
std::string storage_key(const Headers& headers, const Storage& storage);

// Throws Error unless the data section fits the number of bits set in the bitmap.
void check_value_count(const Storage& storage, std::uint64_t present);

}  // namespace repdiff::grib
