// Reads the tables that ecCodes defines parameters by ("concepts"). ecCodes takes 30 to 80 ms to
// load each of them, longer than most comparisons last; indexing the same text takes about 1 ms.
#pragma once

#include <string_view>

#include "formats/grib/identity.h"

namespace repdiff::grib {

// False if the definitions are compiled into ecCodes, so that only it can read them.
bool concepts_are_readable();

// The field's "shortName", "units" or "paramId"; empty if the tables have none. Thread-safe.
std::string_view look_up(std::string_view table, const Identity& identity);

// The header values that make a GRIB 2 field from this centre the given parameter.
Keys edition_2_definition(std::string_view param_id, int centre);

// The short name that GRIB 2 gives that parameter; empty if it has none.
std::string_view edition_2_short_name(std::string_view param_id, int centre);

}  // namespace repdiff::grib
