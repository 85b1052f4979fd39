#include "formats/numpy/member_bytes.h"

#include <zlib.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <shared_mutex>
#include <utility>

#include "formats/io/inflater.h"

namespace repdiff::numpy {
namespace {

constexpr std::uint64_t kBlockBytes = std::uint64_t{1} << 17;
constexpr std::uint64_t kMaxInMemory = std::uint64_t{16} << 20;

DeflateStream stream_of(const Member& member) {
  return {member.offset, member.stored_size, member.size, member.crc};
}

}  // namespace

// An uncompressed member. The threads that want to read it first share the work of its checksum.
class Archive::Stored {
 public:
  Stored(std::shared_ptr<const InputFile> file, Member member)
      : file_(std::move(file)), member_(std::move(member)) {}

  void check() {
    {
      const std::shared_lock helping(mutex_);
      Buffer buffer;
      for (std::uint64_t at = 0; (at = next_.fetch_add(kBlockBytes)) < member_.size;) {
        const std::span<std::byte> block = buffer.take(std::min(kBlockBytes, member_.size - at));
        read(at, block);
        // The checksum is linear, so each block adds its own, moved on by the bytes after it.
        const auto after = static_cast<z_off_t>(member_.size - at - block.size());
        crc_ ^= static_cast<std::uint32_t>(crc32_combine(continue_crc(0, block), 0, after));
      }
    }
    const std::lock_guard all_done(mutex_);
    require_crc(member_.crc, crc_);
  }

  void read(std::uint64_t offset, std::span<std::byte> into) const {
    file_->read(member_.offset + offset, into);
  }

 private:
  std::shared_ptr<const InputFile> file_;
  Member member_;
  std::shared_mutex mutex_;
  std::atomic<std::uint64_t> next_ = 0;
  std::atomic<std::uint32_t> crc_ = 0;
};

class Archive::Deflated {
 public:
  // How far one cursor has read.
  struct CursorState {
    std::optional<Inflater> stream;
    std::shared_ptr<const ReadBytes> unpacked;
  };

  Deflated(std::shared_ptr<Archive> archive, Member member, bool is_sequential)
      : archive_(std::move(archive)), member_(std::move(member)), is_sequential_(is_sequential) {}

  void read(CursorState& state, std::uint64_t offset, std::span<std::byte> into) {
    const std::uint64_t position = state.stream ? state.stream->position() : 0;
    if (!state.unpacked && (!is_sequential_ || offset - position > kBlockBytes)) {
      state.stream.reset();
      state.unpacked = unpacked();
    }
    if (state.unpacked) return (*state.unpacked)(offset, into);
    if (!state.stream) state.stream.emplace(*archive_->file_, stream_of(member_));
    state.stream->skip_to(offset);
    state.stream->read(into);
  }

 private:
  std::shared_ptr<const ReadBytes> unpacked() {
    const std::lock_guard lock(mutex_);
    if (auto held = unpacked_.lock()) return held;
    auto fresh = std::make_shared<const ReadBytes>(unpack());
    unpacked_ = fresh;
    archive_->keep(fresh);
    return fresh;
  }

  ReadBytes unpack() const {
    Inflater stream(*archive_->file_, stream_of(member_));
    const auto buffer = std::make_shared<Buffer>();
    const auto inflate = [&](std::uint64_t at_most) {
      const auto bytes = buffer->take(std::min(at_most, member_.size - stream.position()));
      stream.read(bytes);
      return std::span<const std::byte>(bytes);
    };
    if (member_.size > kMaxInMemory)
      return reader_of(
          std::make_shared<InputFile>(member_.name, [&] { return inflate(kBlockBytes); }));
    return reader_of(inflate(member_.size).data(), buffer);
  }

  std::shared_ptr<Archive> archive_;
  Member member_;
  bool is_sequential_;
  std::mutex mutex_;
  std::weak_ptr<const ReadBytes> unpacked_;
};

ReadBytes Archive::start_of(const Member& member) const {
  if (!member.deflated) {
    return [this, &member](std::uint64_t offset, std::span<std::byte> into) {
      file_->read(member.offset + offset, into);
    };
  }
  return [stream = std::make_shared<Inflater>(*file_, stream_of(member))](
             std::uint64_t /*offset*/, std::span<std::byte> into) { stream->read(into); };
}

OpenBytes Archive::bytes_of(const Member& member, bool is_sequential) {
  if (!member.deflated) {
    return [stored = std::make_shared<Stored>(file_, member)]() -> ReadBytes {
      stored->check();
      return
          [stored](std::uint64_t offset, std::span<std::byte> into) { stored->read(offset, into); };
    };
  }
  return [deflated = std::make_shared<Deflated>(shared_from_this(), member,
                                                is_sequential)]() -> ReadBytes {
    return [deflated, state = std::make_shared<Deflated::CursorState>()](
               std::uint64_t offset, std::span<std::byte> into) {
      deflated->read(*state, offset, into);
    };
  };
}

void Archive::keep(std::shared_ptr<const ReadBytes> unpacked) {
  const std::lock_guard lock(mutex_);
  kept_[unpacked_++ % kept_.size()] = std::move(unpacked);
}

}  // namespace repdiff::numpy
