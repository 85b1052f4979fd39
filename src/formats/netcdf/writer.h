// The header of a classic NetCDF file. Each variable's values lie in one piece behind it, so any
// thread can write any part of them, which NetCDF-C does not allow.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dataset/dataset.h"

namespace repdiff::netcdf {

struct Header {
  struct Dimension {
    std::string name;
    std::uint64_t length;
  };
  struct Attribute {
    std::string name;
    std::string text;
    // In place of the text, unless there are none.
    std::vector<double> numbers{};
    DType type = DType::f64;
  };
  struct Array {
    std::string name;
    // i8, f32 or f64.
    DType type;
    // Numbers of the header's dimensions.
    std::vector<std::size_t> dimensions;
    std::vector<Attribute> attributes{};
  };

  std::vector<Dimension> dimensions;
  std::vector<Attribute> attributes;
  std::vector<Array> arrays;
};

struct EncodedHeader {
  std::string bytes;
  // Where each array's big-endian values start, and then where the file ends.
  std::vector<std::uint64_t> offsets;
};

// In the 64-bit offset format, which every viewer reads, unless an array needs CDF-5.
EncodedHeader encode(const Header& header);

// The name itself if NetCDF allows it; else its letters and digits, with underscores between.
std::string legal_name(const std::string& name);

}  // namespace repdiff::netcdf
