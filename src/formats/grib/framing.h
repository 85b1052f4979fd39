// Splits a file into messages and those into fields, accounting for every byte.
#pragma once

#include <cstdint>
#include <functional>

#include "formats/grib/field.h"
#include "formats/grib/octets.h"

namespace repdiff::grib {

// The bytes outside messages that are neither padding nor headings.
struct GapBytes {
  std::uint64_t count = 0;
  std::uint64_t checksum = kEmptyChecksum;
};

// Visits the fields in file order. Damage throws Error; so may `visit`, and the message's place is
// added.
GapBytes for_each_field(const InputFile& file, const std::function<void(const Field&)>& visit);

}  // namespace repdiff::grib
