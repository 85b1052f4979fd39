#include "formats/grib/unpack.h"

#include <algorithm>
#include <array>

#include "kernel/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/grib/unpack.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef REPDIFF_GRIB_UNPACK_SHARED
#define REPDIFF_GRIB_UNPACK_SHARED
namespace repdiff::grib {
namespace {

// At any bit offset, a field this wide lies within four bytes, and four fields within sixteen.
constexpr unsigned kMaxVectorWidth = 25;

// Brings four fields to the top of four 32-bit lanes.
struct alignas(32) Pattern {
  std::array<std::uint8_t, 16> shuffle;
  std::array<std::uint32_t, 4> shift;
};

// By width, and by the first field's bit within its byte.
constexpr auto kPatterns = [] {
  std::array<std::array<Pattern, 8>, kMaxVectorWidth + 1> patterns{};
  for (unsigned width = 1; width <= kMaxVectorWidth; ++width) {
    for (unsigned phase = 0; phase < 8; ++phase) {
      for (unsigned byte = 0; byte < 16; ++byte) {
        const unsigned bit = phase + byte / 4 * width;
        patterns[width][phase].shuffle[byte] = static_cast<std::uint8_t>(bit / 8 + 3 - byte % 4);
        patterns[width][phase].shift[byte / 4] = bit % 8;
      }
    }
  }
  return patterns;
}();

void unpack_one_by_one(const char* bytes, std::uint64_t bit, BitFields fields,
                       std::span<Code> codes) {
  for (Code& code : codes) {
    const auto word = load_unaligned<std::uint64_t>(bytes + bit / 8);
    const auto field = static_cast<Code>(__builtin_bswap64(word) << bit % 8 >> (64 - fields.width));
    const bool missing = static_cast<std::int32_t>(field) > fields.greatest;
    code = missing ? kMissingCode : field + fields.reference;
    bit += fields.width;
  }
}

}  // namespace
}  // namespace repdiff::grib
#endif

HWY_BEFORE_NAMESPACE();
namespace repdiff::grib::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void unpack_narrow(const char* bytes, std::uint64_t bit, const BitFields& fields,
                   std::span<Code> codes) {
#if HWY_TARGET == HWY_SCALAR
  unpack_one_by_one(bytes, bit, fields, codes);
#else
  const hn::FixedTag<std::uint32_t, 4> words;
  const hn::RebindToSigned<decltype(words)> integers;
  const hn::Repartition<std::uint8_t, decltype(words)> octets;
  const unsigned width = fields.width;
  const auto reference = hn::Set(words, fields.reference);
  const auto greatest = hn::Set(integers, fields.greatest);
  const auto missing = hn::Set(words, kMissingCode);
  const auto* from = reinterpret_cast<const std::uint8_t*>(bytes);
  const auto unpack_four = [&](std::uint64_t byte, const Pattern& pattern, Code* into) HWY_ATTR {
    const auto gathered = hn::TableLookupBytes(hn::LoadU(octets, from + byte),
                                               hn::Load(octets, pattern.shuffle.data()));
    const auto topmost =
        hn::Shl(hn::BitCast(words, gathered), hn::Load(words, pattern.shift.data()));
    const auto field = hn::ShiftRightSame(topmost, static_cast<int>(32 - width));
    const auto above = hn::RebindMask(words, hn::Gt(hn::BitCast(integers, field), greatest));
    hn::StoreU(hn::IfThenElse(above, missing, hn::Add(field, reference)), words, into);
  };
  // Eight fields fill whole bytes, so two patterns take turns.
  const std::uint64_t middle = bit + std::uint64_t{4} * width;
  const Pattern even = kPatterns[width][bit % 8];
  const Pattern odd = kPatterns[width][middle % 8];
  for (std::size_t i = 0, byte = 0; i < codes.size(); i += 8, byte += width) {
    unpack_four(byte + bit / 8, even, codes.data() + i);
    unpack_four(byte + middle / 8, odd, codes.data() + i + 4);
  }
#endif
}

}  // namespace repdiff::grib::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace repdiff::grib {

void unpack(const char* bytes, std::uint64_t first_bit, const BitFields& fields,
            std::span<Code> codes) {
  if (fields.width == 0) {
    std::ranges::fill(codes, fields.greatest < 0 ? kMissingCode : fields.reference);
  } else if (fields.width <= kMaxVectorWidth) {
    REPDIFF_DISPATCH(unpack_narrow)(bytes, first_bit, fields, codes);
  } else {
    unpack_one_by_one(bytes, first_bit, fields, codes);
  }
}

}  // namespace repdiff::grib
#endif
