// Reads one field of a dataset a chunk at a time, by whichever route its Storage gives.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "array/buffer.h"
#include "formats/hdf5/chunk_stream.h"
#include "formats/hdf5/chunk_tree.h"
#include "formats/hdf5/storage.h"
#include "formats/hdf5/value_text.h"

namespace repdiff::hdf5 {

// A decoded chunk. Its axes are the dataset's, and then the field's own.
struct Chunk {
  const std::byte* elements = nullptr;
  // In bytes; zero along axes where nothing changes.
  Shape strides;
  // If not zero, the elements are still shuffled into planes of this size, and the strides are
  // those of one plane.
  std::size_t plane_size = 0;
  // If set, the elements come from this instead, and the strides count elements.
  std::unique_ptr<ChunkStream> stream;
  // The strings that text elements point into. Holding this keeps them valid past the next chunk.
  std::shared_ptr<const FieldValues> texts;
};

class ChunkReader {
 public:
  ChunkReader(std::shared_ptr<const Storage> storage, Field field);

  // Of the elements in a Chunk.
  std::size_t element_size() const { return size_of(field_.type->dtype); }

  // The chunk that starts at `origin`, valid until the next call. Where the Storage streams its
  // chunks, it is a stream if it is read `in_long_runs` and was not the last one too.
  const Chunk& read(const Shape& origin, bool in_long_runs);

  // The bytes that decide that chunk's values, if they can be had; none if it was never written.
  std::optional<std::span<const std::byte>> read_stored(const Shape& origin);
  // One of the Storage's pieces_per_chunk() parts of those.
  std::optional<std::span<const std::byte>> read_stored(const Shape& origin, std::uint64_t piece);

 private:
  std::optional<ChunkTree::Location> locate(const Shape& origin);
  bool open_stream(const Shape& origin);
  hid_t dataset();
  Shape extent_at(const Shape& origin) const;
  std::span<const std::byte> fetch_at(const ChunkTree::Location& location);
  std::optional<std::span<const std::byte>> fetch_through_library(const Shape& origin);
  std::span<std::byte> room_for_stored(std::uint64_t size);
  void read_contiguous(const Shape& origin);
  std::uint32_t skipped_filters(const Shape& origin, std::span<const std::byte> stored) const;
  void check_chunk(const Shape& origin);
  void check_source_chunks();
  void decode(const Shape& origin, std::span<const std::byte> stored);
  void read_through_library(const Shape& origin);
  std::byte* zeros(std::size_t count);
  void present_fill();
  void present(const std::byte* records, std::uint64_t count);
  void present_converted(const std::byte* records, std::uint64_t count);
  void set_strides(std::uint64_t count, std::uint64_t record_size, const Shape& field_strides);

  std::shared_ptr<const Storage> storage_;
  Field field_;
  std::uint64_t records_per_chunk_;
  Id dataset_;
  std::optional<ChunkTree> tree_;
  // A stretch of the file around the last small chunk.
  std::uint64_t window_start_ = 0;
  std::string window_;
  ChunkDecoder decoder_;
  Buffer buffer_;
  std::vector<std::byte> numbers_;
  std::vector<std::string_view> views_;
  Chunk chunk_;
  std::optional<Shape> chunk_origin_;
};

}  // namespace repdiff::hdf5
