// The parser of ecCodes' parameter tables. Seed it with the start of a shortName.def.
#include <cstdint>
#include <cstdlib>

#include "formats/grib/concept_table.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using repdiff::grib::ConceptTable;
  const ConceptTable table(std::string_view(reinterpret_cast<const char*>(bytes), size));
  for (std::uint64_t index = 0; index < 512; ++index) {
    for (const ConceptTable::Entry& entry : table.entries_at(index)) {
      if (entry.index != index || table.find(entry.value) == nullptr) std::abort();
    }
  }
  return 0;
}
