#include "formats/hdf5/chunk_stream.h"

#include <algorithm>

#include "formats/hdf5/shuffle.h"

namespace repdiff::hdf5 {

ChunkStream::ChunkStream(const InputFile& file, const DeflateStream& stream,
                         std::size_t element_size, bool is_shuffled)
    : element_size_(element_size), plane_size_(stream.size / (is_shuffled ? element_size : 1)) {
  planes_.emplace_back(file, stream);
  // Only inflating a plane tells where the next one starts.
  for (std::uint64_t start = plane_size_; start < stream.size; start += plane_size_)
    planes_.emplace_back(planes_.back()).skip_to(start);
}

void ChunkStream::read(std::uint64_t first, std::size_t count, std::byte* out) {
  if (planes_.size() == 1) {
    planes_.front().skip_to(first * element_size_);
    return planes_.front().read({out, count * element_size_});
  }
  constexpr std::size_t kAtOnce = 1 << 15;
  for (std::size_t done = 0; done < count; done += kAtOnce) {
    const std::size_t length = std::min(kAtOnce, count - done);
    const std::span<std::byte> bytes = shuffled_.take(length * element_size_);
    for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
      planes_[plane].skip_to(plane * plane_size_ + first + done);
      planes_[plane].read(bytes.subspan(plane * length, length));
    }
    unshuffle(bytes.data(), length, element_size_, length, out + done * element_size_);
  }
}

void ChunkStream::finish() { planes_.back().skip_to(planes_.size() * plane_size_); }

}  // namespace repdiff::hdf5
