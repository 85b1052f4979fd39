#include "formats/io/flat_cursor.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/io/buffer.h"

namespace repdiff {
namespace {

// A system call costs as much as copying a few kilobytes, so pieces this close are read together.
constexpr std::uint64_t kMaxGap = 4096;
constexpr std::uint64_t kMaxWindow = std::uint64_t{1} << 17;

class FlatCursor final : public Cursor {
 public:
  FlatCursor(std::shared_ptr<const InputFile> file, FlatLayout layout)
      : file_(std::move(file)), layout_(std::move(layout)) {}

  void load(const Box& tile) override { runs_ = RunWalker(tile, layout_.strides); }

  const void* next(std::size_t count) override {
    const std::span<std::byte> block = block_.take(count * layout_.element_size);
    const bool dense = runs_.step() == layout_.element_size;
    std::byte* into = block.data();
    while (count > 0) {
      const RunWalker::Run run = runs_.next(dense ? count : 1);
      queue({layout_.offset + run.offset, run.count * layout_.element_size, into});
      into += run.count * layout_.element_size;
      count -= run.count;
    }
    read_queued();
    return block.data();
  }

 private:
  struct Piece {
    std::uint64_t offset;
    std::size_t size;
    std::byte* into;
    std::uint64_t end() const { return offset + size; }
  };

  void queue(const Piece& piece) {
    if (!queued_.empty() && (piece.offset - queued_.back().end() > kMaxGap ||
                             piece.end() - queued_.front().offset > kMaxWindow)) {
      read_queued();
    }
    queued_.push_back(piece);
  }

  void read_queued() {
    const Piece& first = queued_.front();
    if (queued_.size() == 1) {
      file_->read(first.offset, {first.into, first.size});
    } else {
      const std::span<std::byte> window = window_.take(queued_.back().end() - first.offset);
      file_->read(first.offset, window);
      for (const Piece& piece : queued_) {
        std::memcpy(piece.into, &window[piece.offset - first.offset], piece.size);
      }
    }
    queued_.clear();
  }

  std::shared_ptr<const InputFile> file_;
  FlatLayout layout_;
  RunWalker runs_;
  std::vector<Piece> queued_;
  Buffer block_;
  Buffer window_;
};

}  // namespace

std::unique_ptr<Cursor> open_flat(std::shared_ptr<const InputFile> file, FlatLayout layout) {
  return std::make_unique<FlatCursor>(std::move(file), std::move(layout));
}

}  // namespace repdiff
