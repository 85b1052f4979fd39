#include "formats/io/module.h"

#include "formats/hdf5/walk.h"

REPDIFF_MODULE_ENTRY(repdiff::hdf5::walk);
