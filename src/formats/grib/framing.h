// Splits a file into messages and those into fields, accounting for every byte.
#pragma once

#include <cstdint>
#include <functional>

#include "formats/grib/field.h"

namespace repdiff::grib {

// Visits the fields in file order. Returns the number of bytes outside messages that are neither
// padding nor headings. Damage throws Error; so may `visit`, and the message's place is added.
std::uint64_t for_each_field(const InputFile& file, const std::function<void(const Field&)>& visit);

}  // namespace repdiff::grib
