#include "formats/io/module.h"

#include "formats/netcdf/library.h"

REPDIFF_MODULE_ENTRY(repdiff::netcdf::ask_library);
