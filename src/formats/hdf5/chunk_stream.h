// Inflates a chunk that is too large to hold, from start to end.
#pragma once

#include <deque>

#include "formats/io/inflater.h"

namespace repdiff::hdf5 {

class ChunkStream {
 public:
  // A shuffled chunk has a plane for each byte of an element, and any other has one.
  ChunkStream(const InputFile& file, const DeflateStream& stream, std::size_t element_size,
              bool is_shuffled);

  // Elements from `first` on, which lie after all that were read before. Throws Error.
  void read(std::uint64_t first, std::size_t count, std::byte* out);
  // Reads the rest, for the checksum. Throws Error.
  void finish();

 private:
  std::size_t element_size_;
  std::uint64_t plane_size_;
  // One for each plane.
  std::deque<Inflater> planes_;
  Buffer shuffled_;
};

}  // namespace repdiff::hdf5
