// Inflates a stream from start to end, in bounded memory.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "array/buffer.h"
#include "formats/io/input_file.h"

struct inflate_state;

namespace repdiff {

struct DeflateStream {
  std::uint64_t offset = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t size = 0;
  // That of a zip member. Without one, the stream has zlib's header and checksum.
  std::optional<std::uint32_t> crc{};
};

class Inflater {
 public:
  // The file must outlive it.
  Inflater(const InputFile& file, const DeflateStream& stream);
  // Goes on from the same position.
  Inflater(const Inflater& other);
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  std::uint64_t position() const { return position_; }

  // The next bytes. With the last of them, checks the stream's end and the checksum. Throws Error.
  void read(std::span<std::byte> into);
  void skip_to(std::uint64_t position);

 private:
  // Returns how much of `into` is left over, because the stream has ended.
  std::size_t inflate(std::span<std::byte> into);

  const InputFile& file_;
  DeflateStream stream_;
  std::unique_ptr<inflate_state> state_;
  Buffer input_;
  Buffer skipped_;
  std::uint64_t fetched_ = 0;
  std::uint64_t position_ = 0;
  std::uint32_t crc_ = 0;
};

std::uint32_t continue_crc(std::uint32_t crc, std::span<const std::byte> bytes);

// Throws Error unless the two are equal.
void require_crc(std::uint32_t stored, std::uint32_t found);

}  // namespace repdiff
