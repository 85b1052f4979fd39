// Compressed files and archives. An input is a whole file.
#include "formats/archive/archive.h"

#include <cstdlib>

#include "grib_input.h"
#include "model/error.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file = fuzz::file_holding(data, size);
  std::string path = std::filesystem::temp_directory_path() / "repdiff-fuzz-XXXXXX";
  const TemporaryPath outer(::mkdtemp(path.data()));
  std::filesystem::create_directory(path + "/in");
  try {
    if (is_compressed(*file) && !is_archive(*file)) {
      decompressed(*file);
    } else {
      unpack_archive(*file, path + "/in");
    }
  } catch (const Error&) {
    // Refusing is a right answer.
  }
  // Nothing may have been written beside the folder.
  if (std::distance(std::filesystem::directory_iterator(path), {}) != 1) std::abort();
  return 0;
}
