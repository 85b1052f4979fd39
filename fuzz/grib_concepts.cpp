// The parser of ecCodes' parameter tables. Seed it with the start of a shortName.def.
#include <cstdint>
#include <cstdlib>

#include "formats/grib/concept_table.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using repdiff::grib::ConceptTable;
  const ConceptTable table(std::string(reinterpret_cast<const char*>(bytes), size));
  for (const ConceptTable::Entry& entry : table.entries()) {
    const auto found = table.entries_at(entry.index);
    if (&entry < found.data() || &entry >= found.data() + found.size()) std::abort();
  }
  return 0;
}
