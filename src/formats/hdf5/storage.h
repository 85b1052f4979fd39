// Where and how a dataset's records are kept. It is all that a cursor needs to find them again, so
// that no dataset stays open.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/hdf5/datatype.h"
#include "formats/hdf5/file.h"
#include "formats/hdf5/filters.h"
#include "formats/hdf5/object.h"

namespace repdiff::hdf5 {

struct Storage {
  static constexpr std::uint64_t kLargeChunkBytes = 32 << 20;

  enum class Route : std::uint8_t {
    contiguous,  // read from `offset`
    raw_chunks,  // taken from the library undecoded
    unwritten,   // `fill` throughout
    library,     // H5Dread
  };

  std::shared_ptr<const File> file;
  haddr_t address = HADDR_UNDEF;
  std::shared_ptr<const Datatype> type;
  Shape shape;

  Route route = Route::library;
  std::uint64_t offset = 0;
  // What is read at a time: the dataset's own chunks, or else slabs of whole rows.
  Shape chunk;
  bool is_chunked = false;
  Pipeline pipeline;
  // If false, chunks that overhang the dataset are stored unfiltered.
  bool filters_edges = true;
  // The root of a ChunkTree, if one can find the chunks.
  std::optional<std::uint64_t> chunk_tree;
  // Otherwise: whether to ask for each chunk's address, so as to read it outside the lock.
  bool locates_chunks = false;
  // Set for a virtual dataset until its first read. Guarded by the LibraryLock.
  mutable bool has_unchecked_sources = false;

  // The files that hold a virtual or external dataset.
  std::vector<std::string> sources;

  Unwritten unwritten;
  // The record that stands for unwritten ones; empty if it is all zeros.
  std::vector<std::byte> fill;
  // The same for strings of variable length.
  std::string fill_text;

  bool is_complete() const { return unwritten.amount == Unwritten::Amount::none; }

  // Whether they are better not held whole.
  bool has_large_chunks() const { return element_count(chunk) * type->size > kLargeChunkBytes; }
  // Whether a ChunkStream can give the field's values.
  bool streams_chunks(const Field& field) const;
  bool is_whole_record(const Field& field) const {
    return field.as_stored && field.shape.empty() && size_of(field.type->dtype) == type->size;
  }
  // The parts in which a chunk's stored bytes are compared.
  std::uint64_t pieces_per_chunk() const {
    return has_large_chunks() ? element_count(chunk) * type->size >> 20 : 1;
  }

  // The number of chunks along each axis.
  Shape chunk_grid() const;
  // Where a chunk starts, by its row-major position in that grid.
  Shape chunk_origin(std::uint64_t position) const;
};

// Throws Error if the data cannot be read. Needs the LibraryLock.
Storage inspect_storage(std::shared_ptr<const File> file, haddr_t address, hid_t dataset);

}  // namespace repdiff::hdf5
