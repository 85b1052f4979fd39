// Reads the tables that ecCodes defines parameters by ("concepts"). ecCodes takes 30 to 80 ms to
// load each of them, longer than most comparisons last; indexing the same text takes about 1 ms.
#pragma once

#include <string_view>

#include "formats/grib/identity.h"

namespace repdiff::grib {

// The tables' layout is private to ecCodes, so this is true only for the versions that the tests
// have been run with. It is false too if the definitions are compiled into ecCodes.
bool concepts_are_readable();

// The field's "shortName", "units" or "paramId"; empty if the tables have none. Thread-safe.
std::string_view look_up(std::string_view table, const Identity& identity);

Edition2Parameter look_up_in_edition_2(std::string_view param_id, int centre);

}  // namespace repdiff::grib
