// The chunk decoder. An input is a filter mask, a decoded size, three filters of five bytes each
// and then the stored chunk.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "formats/hdf5/filters.h"
#include "model/error.h"

using namespace repdiff::hdf5;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t kHeader = 3 + 3 * 5;
  constexpr std::array kIds = {0,
                               Filter::kDeflate,
                               Filter::kShuffle,
                               Filter::kFletcher32,
                               Filter::kSzip,
                               Filter::kLzf,
                               Filter::kZstd};
  if (size < kHeader) return 0;
  Pipeline pipeline;
  for (const std::uint8_t* bytes = data + 3; bytes < data + kHeader; bytes += 5) {
    Filter filter{kIds.at(bytes[0] % kIds.size()), {bytes + 1, bytes + 5}};
    if (filter.id == Filter::kShuffle) filter.parameters.resize(1);
    if (filter.id != 0) pipeline.push_back(filter);
  }
  if (!can_decode(pipeline)) return 0;

  const std::size_t decoded_size = 1 + data[1] + 256 * std::size_t{data[2]};
  const auto decode = [&](ChunkDecoder& decoder) {
    const std::byte* bytes =
        decoder
            .decode(pipeline, data[0], std::as_bytes(std::span(data, size)).subspan(kHeader),
                    decoded_size, 4)
            .bytes;
    return std::vector<std::byte>(bytes, bytes + decoded_size);
  };
  try {
    // What earlier chunks left in the buffers must never show.
    static ChunkDecoder used;
    ChunkDecoder fresh;
    if (decode(used) != decode(fresh)) std::abort();
  } catch (const repdiff::Error&) {
    // Refusing is a right answer.
  }
  return 0;
}
