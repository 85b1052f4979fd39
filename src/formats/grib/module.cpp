#include "formats/io/module.h"

#include "formats/grib/lister.h"

REPDIFF_MODULE_ENTRY(repdiff::grib::list_fields);
