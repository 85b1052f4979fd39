// The header of a classic file (CDF-1, 2 or 5). NetCDF-C does not say where the data is, and reads
// plausible values from beyond the end of a truncated file.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/io/flat_cursor.h"
#include "model/dtype.h"

namespace repdiff::netcdf {

bool has_classic_signature(std::string_view first_bytes);

struct ClassicType {
  DType dtype = DType::u8;
  bool is_character = false;
};

struct ClassicAttribute {
  std::string name;
  ClassicType type;
  // Big-endian, without padding.
  std::string bytes;
};

struct ClassicVariable {
  std::string name;
  ClassicType type;
  Shape shape;
  std::vector<std::string> dimensions;
  std::vector<ClassicAttribute> attributes;
  FlatLayout layout;
};

struct ClassicHeader {
  std::vector<ClassicAttribute> attributes;
  std::vector<ClassicVariable> variables;
  std::vector<std::pair<std::string, std::uint64_t>> unused_dimensions;
  // Of all that it declares. A writer that did not close the file leaves further records.
  std::uint64_t end = 0;
};

// Gives up to `count` bytes from `offset`, fewer at the end of the file.
using ReadBytes = std::function<std::string(std::uint64_t offset, std::size_t count)>;

// Throws Error unless the header is sound and every variable lies inside the file.
ClassicHeader parse_classic_header(const ReadBytes& read, std::uint64_t file_size);

}  // namespace repdiff::netcdf
