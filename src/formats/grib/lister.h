// A GRIB file's fields as variables.
#pragma once

#include <memory>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"

namespace repdiff::grib {

Dataset list_fields(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff::grib
