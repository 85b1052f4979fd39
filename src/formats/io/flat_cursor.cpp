#include "formats/io/flat_cursor.h"

#include <algorithm>
#include <utility>

#include "array/buffer.h"
#include "array/gather.h"
#include "formats/io/mapping.h"

namespace repdiff {
namespace {

// A system call costs as much as copying a few kilobytes, so pieces this close are read together.
constexpr std::uint64_t kMaxGap = 4096;
constexpr std::uint64_t kMaxWindow = std::uint64_t{1} << 17;

// Mapping pays only for tiles and pieces of at least these sizes.
constexpr std::uint64_t kLeastMappedTile = std::uint64_t{1} << 18;
constexpr std::uint64_t kLeastMappedPiece = std::uint64_t{1} << 14;

struct FileReader {
  void operator()(std::uint64_t offset, std::span<std::byte> into) const {
    file->read(offset, into);
  }

  std::shared_ptr<const InputFile> file;
};

struct MemoryReader {
  void operator()(std::uint64_t offset, std::span<std::byte> into) const {
    std::memcpy(into.data(), bytes.get() + offset, into.size());
  }

  std::shared_ptr<const std::byte> bytes;
};

class FlatCursor final : public Cursor {
 public:
  FlatCursor(ReadBytes read, FlatLayout layout)
      : read_(std::move(read)), layout_(std::move(layout)) {}

  void load(const Box& tile) override {
    runs_ = RunWalker(tile, layout_.strides);
    const auto* plain = read_.target<FileReader>();
    if (plain != nullptr && !mapped_ &&
        element_count(tile.count) * layout_.element_size >= kLeastMappedTile)
      mapped_.emplace(*plain->file);
  }

  const void* next(std::size_t count) override {
    const std::size_t size = layout_.element_size;
    const std::span<std::byte> block = block_.take(count * size);
    if (block.empty()) return block.data();
    const std::uint64_t step = runs_.step();
    const std::uint64_t longest = step == size            ? count
                                  : step - size > kMaxGap ? 1
                                                          : kMaxWindow / step + 1;
    std::byte* into = block.data();
    while (count > 0) {
      const RunWalker::Run run = runs_.next(std::min<std::uint64_t>(count, longest));
      const std::uint64_t offset = layout_.offset + run.offset;
      if (step == size && run.count * size == block.size()) {
        if (const std::byte* bytes = in_place(offset, block.size())) return bytes;
      }
      queue({offset, offset + (run.count - 1) * step + size, run.count, into});
      into += run.count * size;
      count -= run.count;
    }
    read_queued();
    return block.data();
  }

 private:
  struct Piece {
    std::uint64_t offset;
    std::uint64_t end;
    std::size_t count;
    std::byte* into;
  };

  const std::byte* in_place(std::uint64_t offset, std::size_t size) {
    if (memory_ != nullptr) return memory_->bytes.get() + offset;
    return mapped_ && size >= kLeastMappedPiece ? mapped_->view(offset, size) : nullptr;
  }

  void queue(const Piece& piece) {
    if (!queued_.empty() && (piece.offset - queued_.back().end >= kMaxGap ||
                             piece.end - queued_.front().offset > kMaxWindow)) {
      read_queued();
    }
    queued_.push_back(piece);
  }

  void read_queued() {
    const Piece& first = queued_.front();
    const std::size_t extent = queued_.back().end - first.offset;
    if (extent == first.count * layout_.element_size) {
      read_(first.offset, {first.into, extent});
    } else {
      const std::span<std::byte> window = window_.take(extent);
      read_(first.offset, window);
      for (const Piece& piece : queued_) {
        gather(&window[piece.offset - first.offset], runs_.step(), layout_.element_size,
               piece.count, piece.into);
      }
    }
    queued_.clear();
  }

  ReadBytes read_;
  const MemoryReader* memory_ = read_.target<MemoryReader>();
  FlatLayout layout_;
  std::optional<MappedWindow> mapped_;
  RunWalker runs_;
  std::vector<Piece> queued_;
  Buffer block_;
  Buffer window_;
};

}  // namespace

ReadBytes reader_of(std::shared_ptr<const InputFile> file) { return FileReader{std::move(file)}; }

ReadBytes reader_of(const void* memory, std::shared_ptr<const void> owner) {
  return MemoryReader{{std::move(owner), static_cast<const std::byte*>(memory)}};
}

std::unique_ptr<Cursor> open_flat(ReadBytes read, FlatLayout layout) {
  return std::make_unique<FlatCursor>(std::move(read), std::move(layout));
}

}  // namespace repdiff
