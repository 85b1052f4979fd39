// A GRIB file's fields as variables.
#pragma once

#include <memory>

#include "formats/io/input_file.h"
#include "formats/variable.h"

namespace repdiff::grib {

Contents list_fields(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff::grib
