// The attributes by which NetCDF's stored numbers become physical values.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/hdf5/object.h"

namespace repdiff::netcdf {

struct Number {
  DType type;
  std::uint64_t bits;

  double value() const;
};

// None unless the attribute exists and holds numbers.
std::vector<Number> numbers_of(const hdf5::Object& object, std::string_view name);

// Moves _Unsigned, the missing values and the packing from an array's attributes into its Encoding.
void apply_conventions(hdf5::Object& object);

// What stands in for unwritten elements of one of the object's variables.
std::uint64_t fill_bits(const hdf5::Object& object, const Variable& variable);

}  // namespace repdiff::netcdf
