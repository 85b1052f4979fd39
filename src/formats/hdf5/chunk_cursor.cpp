// A tile is served in bands, each one chunk thick along the tile's slowest axis. A band inside a
// single chunk is read straight from it; any other is first assembled from its chunks. So each
// chunk is decoded once per tile, and memory is bounded by the tile and one chunk.
#include "formats/hdf5/chunk_cursor.h"

#include <algorithm>
#include <deque>

#include "array/gather.h"
#include "formats/hdf5/chunk_reader.h"
#include "formats/hdf5/limits.h"
#include "formats/hdf5/shuffle.h"

namespace repdiff::hdf5 {
namespace {

void copy_run(const Chunk& chunk, RunWalker::Run run, std::uint64_t step, std::size_t size,
              std::byte* out) {
  if (chunk.stream) return chunk.stream->read(run.offset, run.count, out);
  const std::byte* from = chunk.elements + run.offset;
  if (chunk.plane_size != 0) {
    const std::size_t together = step == 1 ? run.count : 1;
    for (std::size_t i = 0; i < run.count; i += together) {
      unshuffle(from + i * step, chunk.plane_size, size, together, out + i * size);
    }
    return;
  }
  gather(from, step, size, run.count, out);
}

void copy_elements(const Chunk& chunk, RunWalker& runs, std::size_t size, std::uint64_t count,
                   std::byte* out) {
  while (count > 0) {
    const RunWalker::Run run = runs.next(count);
    copy_run(chunk, run, runs.step(), size, out);
    out += run.count * size;
    count -= run.count;
  }
}

class ChunkCursor final : public Cursor {
 public:
  ChunkCursor(std::shared_ptr<const Storage> storage, const Field& field)
      : storage_(storage), reader_(std::move(storage), field), size_(reader_.element_size()) {}

  void load(const Box& tile) override {
    tile_ = band_ = tile;
    band_axis_ = 0;
    while (band_axis_ < rank() && tile.count[band_axis_] == 1) ++band_axis_;
    if (band_axis_ < rank()) band_.count[band_axis_] = 0;
    left_in_band_ = 0;
  }

  const void* next(std::size_t count) override {
    // Text of earlier bands was kept only for the last block.
    const std::size_t still_needed = left_in_band_ == 0 ? 0 : texts_of_band_;
    while (texts_.size() > still_needed) {
      text_bytes_ -= texts_.front()->text_bytes;
      texts_.pop_front();
    }
    std::byte* block = block_.take(count * size_).data();
    for (std::size_t done = 0; done < count;) {
      if (left_in_band_ == 0) start_next_band();
      const RunWalker::Run run = runs_.next(std::min<std::uint64_t>(count - done, left_in_band_));
      left_in_band_ -= run.count;
      if (run.count == count && runs_.step() == size_ && source_->plane_size == 0 &&
          !source_->stream) {
        return source_->elements + run.offset;
      }
      copy_run(*source_, run, runs_.step(), size_, block + done * size_);
      if (left_in_band_ == 0 && source_->stream) source_->stream->finish();
      done += run.count;
    }
    return block;
  }

  std::optional<std::span<const std::byte>> stored(std::uint64_t piece) override {
    const std::uint64_t each = storage_->pieces_per_chunk();
    return reader_.read_stored(storage_->chunk_origin(piece / each), piece % each);
  }

 private:
  // The dataset's rank. A tile also has the field's axes, which chunks never divide.
  std::size_t rank() const { return storage_->shape.size(); }

  std::uint64_t chunk_start(std::size_t axis, std::uint64_t index) const {
    return index - index % storage_->chunk[axis];
  }

  void start_next_band() {
    if (const std::size_t axis = band_axis_; axis < rank()) {
      const std::uint64_t start = band_.start[axis] += band_.count[axis];
      band_.count[axis] = std::min(chunk_start(axis, start) + storage_->chunk[axis],
                                   tile_.start[axis] + tile_.count[axis]) -
                          start;
    }
    left_in_band_ = element_count(band_.count);
    texts_of_band_ = 0;
    origin_.resize(rank());
    for (std::size_t axis = 0; axis < rank(); ++axis)
      origin_[axis] = chunk_start(axis, band_.start[axis]);

    source_ = &read_part();
    if (part_.count != band_.count) assemble_band();
  }

  // Reads the chunk at `origin_`. Sets `part_` to its share of the band, relative to the band, and
  // `runs_` to the same within the chunk.
  const Chunk& read_part() {
    part_ = band_;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      const std::uint64_t start = std::max(band_.start[axis], origin_[axis]);
      part_.count[axis] =
          std::min(band_.start[axis] + band_.count[axis], origin_[axis] + storage_->chunk[axis]) -
          start;
      part_.start[axis] = start - origin_[axis];
    }
    const Chunk& chunk = reader_.read(origin_, has_long_runs());
    runs_ = RunWalker(part_, chunk.strides);
    for (std::size_t axis = 0; axis < part_.start.size(); ++axis) {
      part_.start[axis] += (axis < rank() ? origin_[axis] : 0) - band_.start[axis];
    }
    if (chunk.texts) {
      texts_.push_back(chunk.texts);
      ++texts_of_band_;
      check_text_size(text_bytes_ += chunk.texts->text_bytes);
    }
    return chunk;
  }

  // A stream is slow to give a few elements at a time.
  bool has_long_runs() const {
    constexpr std::uint64_t kLongRun = 64;
    std::uint64_t run = 1;
    for (std::size_t axis = rank(); axis-- > 0;) {
      run *= part_.count[axis];
      if (part_.count[axis] < storage_->chunk[axis]) break;
    }
    return run >= kLongRun;
  }

  // Moves `origin_` to the band's next chunk, if there is one.
  bool advance_origin() {
    for (std::size_t axis = rank(); axis-- > 0;) {
      origin_[axis] += storage_->chunk[axis];
      if (origin_[axis] < band_.start[axis] + band_.count[axis]) return true;
      origin_[axis] = chunk_start(axis, band_.start[axis]);
    }
    return false;
  }

  // Starts with the part that has just been read.
  void assemble_band() {
    std::byte* band = band_buffer_.take(left_in_band_ * size_).data();
    assembled_.elements = band;
    assembled_.strides = dense_strides(band_.count, size_);
    while (true) {
      RunWalker targets(part_, assembled_.strides);
      for (std::uint64_t left = element_count(part_.count); left > 0;) {
        const RunWalker::Run target = targets.next(targets.step() == size_ ? left : 1);
        copy_elements(*source_, runs_, size_, target.count, band + target.offset);
        left -= target.count;
      }
      if (source_->stream) source_->stream->finish();
      if (!advance_origin()) break;
      source_ = &read_part();
    }
    source_ = &assembled_;
    runs_ = RunWalker(Box::whole(band_.count), assembled_.strides);
  }

  std::shared_ptr<const Storage> storage_;
  ChunkReader reader_;
  std::size_t size_;

  Box tile_;
  Box band_;
  std::size_t band_axis_ = 0;
  std::uint64_t left_in_band_ = 0;
  Shape origin_;
  Box part_;

  // Where the band's elements come from: a chunk, or `assembled_`.
  const Chunk* source_ = nullptr;
  RunWalker runs_;
  Chunk assembled_;
  Buffer band_buffer_;
  Buffer block_;

  // The strings that the band and the last block point into, oldest first.
  std::deque<std::shared_ptr<const FieldValues>> texts_;
  std::size_t texts_of_band_ = 0;
  std::uint64_t text_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Cursor> open_chunks(std::shared_ptr<const Storage> storage, const Field& field) {
  return std::make_unique<ChunkCursor>(std::move(storage), field);
}

}  // namespace repdiff::hdf5
