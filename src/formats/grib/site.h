// Where a field lies, in terms that other formats share.
#pragma once

#include <memory>

#include "formats/grib/cursor.h"
#include "formats/planes.h"

namespace repdiff::grib {

Site site_of(const std::shared_ptr<const Source>& source);

}  // namespace repdiff::grib
