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
                               Filter::kZstd,
                               Filter::kNbit,
                               Filter::kScaleOffset};
  if (size < kHeader) return 0;
  Pipeline pipeline;
  for (const std::uint8_t* bytes = data + 3; bytes < data + kHeader; bytes += 5) {
    Filter filter{kIds.at(bytes[0] % kIds.size()), {bytes + 1, bytes + 5}};
    if (filter.id == Filter::kShuffle) filter.parameters.resize(1);
    if (filter.id != 0) pipeline.push_back(filter);
  }

  const auto stored = std::as_bytes(std::span(data, size)).subspan(kHeader);
  const std::size_t decoded_size = 1 + data[1] + 256 * std::size_t{data[2]};
  const auto decode = [&](ChunkDecoder& decoder) {
    const auto bytes = decoder.decode(pipeline, data[0], stored, decoded_size, 4).bytes;
    return std::vector(bytes.begin(), bytes.end());
  };
  try {
    // What earlier chunks left in the buffers must never show.
    static ChunkDecoder used;
    ChunkDecoder fresh;
    if (!can_decode(pipeline)) {
      used.check_size(pipeline, data[0], stored, decoded_size, 1);
    } else if (decode(used) != decode(fresh)) {
      std::abort();
    }
  } catch (const repdiff::Error&) {
    // Refusing is a right answer.
  }
  return 0;
}
