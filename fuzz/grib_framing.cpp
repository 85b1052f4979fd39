// Framing and all reading of headers. Seed it with small GRIB files.
#include <cstdlib>
#include <set>

#include "formats/grib/concepts.h"
#include "formats/grib/framing.h"
#include "formats/grib/grib.h"
#include "formats/grib/grid.h"
#include "formats/grib/naming.h"
#include "formats/grib/parameter.h"
#include "formats/grib/storage.h"
#include "grib_input.h"
#include "model/error.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace repdiff;
  const auto file = fuzz::file_holding(bytes, size);
  grib::HeaderReader reader(*file);
  grib::Namer namer;
  try {
    if (!is_grib(*file)) return 0;
    grib::for_each_field(*file, [&](const grib::Field& field) {
      if (field.data.end() > field.message.end() || field.message.end() > size) std::abort();
      const grib::Headers& headers = reader.read(field);
      const grib::Identity identity = grib::identify(headers);
      namer.add("x", identity.identity_keys());
      // Otherwise it would ask ecCodes, which ends the process on some damage.
      if (grib::concepts_are_readable()) {
        const grib::Parameter parameter(*file, field, identity);
        parameter.is_category(parameter.short_name());
        parameter.common_keys();
      }
      grib::grid_signature(headers);
      const grib::Grid grid = grib::describe_grid(headers);
      grib::storage_key(headers, grib::plan_storage(headers, element_count(grid.shape)));
      grib::single_field_message(*file, field);
    });
  } catch (const Error&) {
    // Refusing is right; the fields before the damage still get names.
  }
  const std::vector<std::string> names = namer.names();
  if (std::set(names.begin(), names.end()).size() != names.size()) std::abort();
  return 0;
}
