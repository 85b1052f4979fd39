#include "formats/io/module.h"

#include "formats/archive/reader.h"

constexpr repdiff::packed::Reader kReader{repdiff::packed::decompress, repdiff::packed::unpack};

REPDIFF_MODULE_ENTRY(kReader);
