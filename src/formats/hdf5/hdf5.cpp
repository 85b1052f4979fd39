#include "formats/hdf5/hdf5.h"

#include <string_view>

#include "formats/io/module.h"

namespace repdiff {

bool is_hdf5(const InputFile& file) {
  constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";
  // A user block of 512 bytes, or a power of two above, may come first.
  for (std::uint64_t offset = 0; offset < file.size(); offset = offset == 0 ? 512 : 2 * offset) {
    if (file.read_some(offset, kSignature.size()) == kSignature) return true;
  }
  return false;
}

hdf5::Tree walk_hdf5(const std::shared_ptr<const InputFile>& file) {
#ifdef REPDIFF_STATIC_HDF5
  return hdf5::walk(file);
#else
  static const auto walk = module_entry<decltype(hdf5::walk)>("hdf5");
  return walk(file);
#endif
}

}  // namespace repdiff
