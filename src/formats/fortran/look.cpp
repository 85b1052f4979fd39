#include "formats/fortran/look.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace repdiff::fortran {
namespace {

constexpr std::uint64_t kWord = 4;
constexpr std::uint64_t kSampleBytes = 4096;
constexpr std::uint64_t kBlockBytes = 1 << 17;

// One float's words. The high one has its sign and exponent, and an f32 has no other.
struct Words {
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  bool is_double = false;

  Words(const std::byte* bytes, const Element& type) : is_double(type.size > kWord) {
    std::memcpy(&high, bytes, kWord);
    if (is_double) std::memcpy(&low, bytes + kWord, kWord);
    if (type.big_endian) {
      high = __builtin_bswap32(high);
      low = __builtin_bswap32(low);
    } else if (is_double) {
      std::swap(high, low);
    }
  }

  // As a float it is below 4e-34 (f64: 4e-270), or a NaN other than the one that arithmetic yields.
  bool is_small(std::uint32_t word) const {
    const auto value = static_cast<std::int32_t>(word);
    return value > -(1 << (is_double ? 19 : 22)) && value < 1 << 27;
  }
  bool is_integer() const { return is_small(high); }
  // Below 3e-20 (f64: 2e-183). Floats that underflow come through here on their way.
  bool is_tiny() const { return (high & 0x7fff'ffff) < (is_double ? 0x1a00'0000U : 0x1f00'0000U); }
};

std::vector<std::byte> bytes_at(const ReadBytes& record, std::uint64_t from, std::uint64_t to) {
  std::vector<std::byte> bytes(to - from);
  record(from, bytes);
  return bytes;
}

// Each is nonzero if there is such an element.
struct Seen {
  unsigned integers = 0;
  unsigned floats = 0;
  unsigned tiny_floats = 0;
};

// With a constant type and no branches, so that it is vectorised.
template <std::size_t kSize, bool kBigEndian>
Seen scan(std::span<const std::byte> block, Seen seen) {
  for (std::size_t i = 0; i < block.size() / kSize; ++i) {
    const Words words(&block[i * kSize], {.size = kSize, .big_endian = kBigEndian});
    const unsigned integer = words.is_integer() ? ~0U : 0;
    seen.integers |= integer & (words.high | words.low);
    seen.floats |= ~integer;
    seen.tiny_floats |= words.is_tiny() ? ~integer & (words.high << 1 | words.low) : 0;
  }
  return seen;
}

Look look_of_floats(const ReadBytes& record, std::uint64_t size, const Element& type) {
  const auto scanner = type.size == kWord ? (type.big_endian ? scan<4, true> : scan<4, false>)
                                          : (type.big_endian ? scan<8, true> : scan<8, false>);
  Seen seen;
  std::vector<std::byte> block;
  for (std::uint64_t at = 0; at < size && seen.tiny_floats == 0; at += block.size()) {
    block.resize(std::min(size - at, kBlockBytes));
    record(at, block);
    seen = scanner(block, seen);
  }
  if (seen.floats == 0) return seen.integers != 0 ? Look::integers : Look::zeros;
  return seen.integers != 0 && seen.tiny_floats == 0 ? Look::mixed : Look::values;
}

// Some floats are printable too, but not many unlike ones in a row.
bool are_characters(const ReadBytes& record, std::uint64_t size, const Element& type) {
  constexpr std::uint64_t kFewest = 16;
  if (size < kFewest || size > kSampleBytes) return false;
  const std::vector<std::byte> bytes = bytes_at(record, 0, size);
  return std::ranges::all_of(
             bytes, [](std::byte b) { return b >= std::byte{' '} && b <= std::byte{'~'}; }) &&
         std::memcmp(bytes.data(), &bytes[type.size], size - type.size) != 0;
}

bool is_everyday_single(std::uint32_t word) {
  const std::uint32_t exponent = word >> 23 & 0xff;
  return exponent >= 127 - 32 && exponent < 127 + 32;
}

// One word of an f64 is noise, with a chance of 1 in 4 of looking like an everyday f32.
bool are_singles(const ReadBytes& record, std::uint64_t size, const Element& type) {
  constexpr std::size_t kEnough = 16;
  if (size < kEnough * type.size) return false;
  const std::vector<std::byte> bytes = bytes_at(record, 0, std::min(size, kSampleBytes));
  std::size_t telling = 0;
  std::uint32_t previous = 0;
  for (std::size_t at = 0; at + type.size <= bytes.size(); at += type.size) {
    const Words words(&bytes[at], type);
    const std::uint32_t low = words.low;
    if (words.is_small(low) || words.is_integer()) continue;
    if (!is_everyday_single(low) || !is_everyday_single(words.high)) return false;
    // An f64 that was once an f32 has 29 zeros there, and one that hardly changes stays alike.
    telling += low << 3 != 0 && std::exchange(previous, low) >> 8 != low >> 8 ? 1 : 0;
  }
  return telling >= kEnough;
}

Words word_at(const ReadBytes& record, std::uint64_t at, const Element& type) {
  return {bytes_at(record, at, at + kWord).data(), Element::number(DType::f32, type.big_endian)};
}

// Whether the record is f64s from byte `lead` on, and i32s where no whole f64 is left.
bool is_in_step(const ReadBytes& record, std::uint64_t size, std::uint64_t lead,
                const Element& type) {
  const std::uint64_t length = (size - lead) / type.size * type.size;
  if (length == 0 || (lead > 0 && !word_at(record, 0, type).is_integer())) return false;
  if (lead + length < size && !word_at(record, lead + length, type).is_integer()) return false;
  const auto bytes = bytes_at(record, lead, lead + std::min(length, kSampleBytes));
  for (std::size_t at = 0; at < bytes.size(); at += type.size) {
    // Out of step, noise takes the place of the exponent.
    const Words words(&bytes[at], type);
    const std::uint32_t exponent = words.high >> 20 & 0x7ff;
    const bool is_everyday = (exponent > 1023 - 200 && exponent < 1023 + 200) ||
                             exponent == 0x7ff || (words.high << 1 | words.low) == 0;
    if (words.is_integer() ? !words.is_small(words.low) : !is_everyday) return false;
  }
  return true;
}

}  // namespace

Reading reading_of(const ReadBytes& record, std::uint64_t size, const Element& given) {
  const bool is_whole = size % given.size == 0;
  if ((given.dtype != DType::f32 && given.dtype != DType::f64) || size % kWord != 0)
    return is_whole ? Reading{Look::values, given} : Reading{Look::bytes, {}};
  if (are_characters(record, size, given)) return {Look::characters, {}};
  const Element single = Element::number(DType::f32, given.big_endian);
  const Reading integers{Look::integers, Element::number(DType::i32, given.big_endian)};
  const bool singles = given.dtype == DType::f64 && are_singles(record, size, given);
  const Element& type = singles || !is_whole ? single : given;
  const Look look = look_of_floats(record, size, type);
  if (look == Look::integers) return integers;
  if (singles) return {look == Look::mixed ? look : Look::singles, single};
  if (is_whole) {
    if (given.dtype == DType::f32 || look == Look::zeros) return {look, given};
    // An i32 at the start may put the f64s out of step.
    const auto first = static_cast<std::int32_t>(word_at(record, 0, given).high);
    const bool is_count = first != 0 && first > -(1 << 19) && first < 1 << 20;
    if (!is_count || is_in_step(record, size, 0, given)) return {look, given};
  }
  for (const std::uint64_t lead : {kWord, std::uint64_t{0}}) {
    if (is_in_step(record, size, lead, given)) return {Look::mixed, given, lead};
  }
  return look == Look::zeros ? integers : Reading{Look::bytes, {}};
}

ReadBytes without_floats(ReadBytes read, const Rows& rows, const Reading& reading) {
  return [read = std::move(read), rows, reading](std::uint64_t offset, std::span<std::byte> into) {
    // One more word at either end, for the other half of an f64.
    const std::uint64_t end = rows.first + (rows.count - 1) * rows.stride + rows.size;
    const std::uint64_t from = std::max(offset, rows.first + kWord) - kWord;
    const std::uint64_t to = std::min(offset + into.size() + kWord, end);
    std::vector<std::byte> bytes = bytes_at(read, from, to);
    const std::uint64_t size = reading.element.size;
    for (std::uint64_t row = from - (from - rows.first) % rows.stride; row < to;
         row += rows.stride) {
      std::uint64_t at = row + reading.lead;
      if (at < from) at += (from - at + size - 1) / size * size;
      for (; at + size <= std::min(row + rows.size, to); at += size) {
        if (!Words(&bytes[at - from], reading.element).is_integer())
          std::memset(&bytes[at - from], 0, size);
      }
    }
    std::memcpy(into.data(), &bytes[offset - from], into.size());
  };
}

}  // namespace repdiff::fortran
