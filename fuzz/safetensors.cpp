// The readers of safetensors and of the index of shards. An input is a whole file of either kind.
#include "formats/safetensors/safetensors.h"

#include "formats/safetensors/index.h"
#include "grib_input.h"
#include "read_all.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file = fuzz::file_holding(data, size);
  return fuzz::read_all([&] {
    if (is_safetensors(*file)) return read_safetensors(file);
    // The shards are only named, never opened.
    for (const std::string& name : shard_names(*file)) {
      if (name.starts_with('/') || name.starts_with("../")) std::abort();
    }
    return Dataset();
  });
}
