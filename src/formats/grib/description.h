// A field's names, time, level and points, in terms that other formats share.
#pragma once

#include <memory>

#include "dataset/fields.h"
#include "formats/grib/cursor.h"

namespace repdiff::grib {

FieldDescription description_of(const std::shared_ptr<const Source>& source);

}  // namespace repdiff::grib
