#include "formats/io/module.h"

#include "formats/vtk/reader.h"

REPDIFF_MODULE_ENTRY(repdiff::vtk::read);
