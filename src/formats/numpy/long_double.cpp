#include "formats/numpy/long_double.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "array/buffer.h"

namespace repdiff::numpy {
namespace {

// Whether a double could hold a number with this sign and 15-bit exponent.
bool is_in_double_range(std::uint64_t bits) {
  return std::abs(static_cast<int>(bits & 0x7fff) - 16383) <= 1074;
}

bool is_pair_of_doubles(std::uint64_t first, std::uint64_t second) {
  const auto exponent = [](std::uint64_t bits) { return static_cast<int>(bits >> 52 & 0x7ff); };
  const int below = exponent(first) - exponent(second);
  return exponent(first) > 0 && (second << 1 == 0 || (below >= 53 && below < 160));
}

// Counts of the elements that are not zero.
struct Evidence {
  std::uint64_t seen = 0;
  std::uint64_t not_x87 = 0;
  std::uint64_t like_x87 = 0;
  std::uint64_t like_binary128 = 0;
  std::uint64_t like_pairs = 0;

  void add(const std::byte* element, bool big_endian) {
    auto words = load_unaligned<std::array<std::uint64_t, 2>>(element);
    if (words[0] == 0 && words[1] == 0) return;
    if (big_endian) words = {__builtin_bswap64(words[1]), __builtin_bswap64(words[0])};
    const auto [low, high] = words;
    ++seen;
    not_x87 += !is_x87(low, high);
    like_x87 += is_x87(low, high) && is_in_double_range(high);
    like_binary128 += is_in_double_range(high >> 48) || (high >> 48 & 0x7fff) == 0x7fff;
    like_pairs += big_endian ? is_pair_of_doubles(high, low) : is_pair_of_doubles(low, high);
  }
};

Evidence first_evidence(const StoredArray& array, const OpenBytes& bytes) {
  constexpr std::uint64_t kEnough = 256;
  Evidence evidence;
  std::uint64_t left = element_count(array.shape);
  if (left == 0) return evidence;
  const std::unique_ptr<Cursor> cursor = array.open(bytes());
  cursor->load(Box::whole(array.shape));
  while (left > 0 && evidence.seen < kEnough) {
    const std::size_t count = std::min(left, kEnough);
    const auto* block = static_cast<const std::byte*>(cursor->next(count));
    for (std::size_t i = 0; i < count; ++i)
      evidence.add(block + i * array.element.size, array.element.big_endian);
    left -= count;
  }
  return evidence;
}

}  // namespace

Element long_double_in(const StoredArray& array, const OpenBytes& bytes) {
  const Evidence evidence = first_evidence(array, bytes);
  if (evidence.seen == 0) return array.element;
  if (evidence.not_x87 > 0) {
    if (2 * evidence.like_pairs > evidence.seen)
      throw Error("its long doubles are pairs of doubles, as on POWER, which are not supported");
    if (2 * evidence.like_binary128 <= evidence.seen)
      throw Error("its long doubles are damaged; if they are IEEE binary128, give --dtype f128");
    return Element::number(DType::f128, array.element.big_endian);
  }
  if (evidence.like_x87 == 0 && evidence.like_binary128 == evidence.seen) {
    throw Error("its long doubles may be x87 or IEEE binary128; give --dtype f80 or --dtype f128");
  }
  return array.element;
}

}  // namespace repdiff::numpy
