// The GRIB reader.
#pragma once

#include <memory>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"

namespace repdiff {

// By content alone, and cheaply.
bool is_grib(const InputFile& file);

Dataset read_grib(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
