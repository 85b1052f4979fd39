// The GRIB reader.
#pragma once

#include <memory>

#include "formats/io/input_file.h"
#include "formats/variable.h"

namespace repdiff {

// By content alone, and cheaply.
bool is_grib(const InputFile& file);

Contents read_grib(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
