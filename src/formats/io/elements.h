// The kinds of element that files of plain arrays hold, and how each reaches the kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "dataset/dataset.h"

namespace repdiff {

struct Element {
  enum class Kind : std::uint8_t {
    number,
    x87,  // a long double of 80 bits, and padding
    characters,
    code_points,  // of 32 bits; both kinds of string are padded with zeros
    opaque,
  };

  Kind kind = Kind::opaque;
  std::size_t size = 1;
  DType dtype = DType::text;
  bool big_endian = false;

  static Element number(DType type, bool big_endian = false) {
    return {Kind::number, size_of(type), type, big_endian && size_of(type) > 1};
  }

  bool is_converted() const { return kind != Kind::number || is_8_bit_float(dtype); }
  // Of what a cursor hands out.
  Encoding encoding() const;
};

// Turns a cursor of stored elements into one of the element's encoding().
std::unique_ptr<Cursor> convert_elements(std::unique_ptr<Cursor> stored, const Element& element);

// Whether an x87 could have written these fields: the leading bit is set unless the exponent is 0.
constexpr bool is_x87(std::uint64_t mantissa, std::uint64_t sign_and_exponent) {
  return (mantissa >> 63 != 0) == ((sign_and_exponent & 0x7fff) != 0);
}

// As UTF-8, which here includes the lone surrogates that Python's strings may hold.
void append_code_point(std::string& text, std::uint32_t code);

}  // namespace repdiff
