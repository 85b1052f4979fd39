// Turns a stream of big-endian bit fields into integers, with vector instructions.
#pragma once

#include <cstdint>
#include <span>

#include "formats/grib/codes.h"
#include "formats/grib/window.h"

namespace repdiff::grib {

struct BitFields {
  unsigned width = 0;  // up to 32
  Code reference = 0;  // added to each
  // A field above this becomes kMissingCode. Only for widths up to kMaxGroupBits.
  std::int32_t greatest = INT32_MAX;
};

// Both the bytes and the codes need Buffer::kSlack after them.
void unpack(const char* bytes, std::uint64_t first_bit, const BitFields& fields,
            std::span<Code> codes);

class BitReader {
 public:
  BitReader(const InputFile& file, ByteRange range) : window_(file, range) {}

  void read(const BitFields& fields, std::span<Code> codes) {
    const std::uint64_t bits = codes.size() * fields.width;
    const std::string_view bytes = window_.view(bit_ / 8, bytes_for(bit_ % 8 + bits));
    unpack(bytes.data(), bit_ % 8, fields, codes);
    bit_ += bits;
  }
  void skip(std::uint64_t bits) { bit_ += bits; }

 protected:
  Window window_;
  std::uint64_t bit_ = 0;
};

}  // namespace repdiff::grib
