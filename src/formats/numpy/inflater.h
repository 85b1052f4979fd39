// Inflates a member from start to end, in bounded memory.
#pragma once

#include <memory>
#include <span>

#include "array/buffer.h"
#include "formats/numpy/zip_directory.h"

struct inflate_state;

namespace repdiff::numpy {

class Inflater {
 public:
  // Both must outlive it.
  Inflater(const InputFile& file, const Member& member);
  ~Inflater();
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  std::uint64_t position() const { return position_; }

  // The next bytes. With the last of them, checks the stream's end and the checksum. Throws Error.
  void read(std::span<std::byte> into);

 private:
  // Returns how much of `into` is left over, because the stream has ended.
  std::size_t inflate(std::span<std::byte> into);

  const InputFile& file_;
  const Member& member_;
  std::unique_ptr<inflate_state> state_;
  Buffer input_;
  std::uint64_t fetched_ = 0;
  std::uint64_t position_ = 0;
  std::uint32_t crc_ = 0;
};

std::uint32_t continue_crc(std::uint32_t crc, std::span<const std::byte> bytes);

// Throws Error unless that is the member's checksum.
void require_crc(const Member& member, std::uint32_t crc);

}  // namespace repdiff::numpy
