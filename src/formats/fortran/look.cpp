#include "formats/fortran/look.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

namespace repdiff::fortran {
namespace {

bool is_single_or_double(const Element& type) {
  return type.dtype == DType::f32 || type.dtype == DType::f64;
}

// The start and the end of a record, where all but its floats usually stand.
class Ends {
 public:
  Ends(const ReadBytes& record, std::uint64_t size)
      : size_(size), head_(size <= kHead + kTail ? size : kHead), tail_(is_all() ? 0 : kTail) {
    record(0, head_);
    if (!is_all()) record(size - kTail, tail_);
  }

  std::uint64_t size() const { return size_; }
  bool is_all() const { return head_.size() == size_; }

  // As floats that start at byte `lead` of the record.
  Floats head(const Element& type, std::uint64_t lead = 0) const {
    return {std::span(head_).subspan(lead), type, lead};
  }
  Floats tail(const Element& type, std::uint64_t lead = 0) const {
    if (is_all()) return head(type, lead);
    const std::uint64_t skipped = (size_ - kTail - lead) % type.size;
    return {std::span(tail_).subspan(skipped), type, size_ - kTail + skipped};
  }

 private:
  static constexpr std::uint64_t kHead = 4096;
  static constexpr std::uint64_t kTail = 512;

  std::uint64_t size_;
  std::vector<std::byte> head_;
  std::vector<std::byte> tail_;
};

// With a constant type and no branches, so that it is vectorised.
template <std::size_t kSize, bool kBigEndian>
Seen scan_as(std::span<const std::byte> block, Seen seen) {
  for (std::size_t i = 0; i < block.size() / kSize; ++i) {
    const Words words(&block[i * kSize], {.size = kSize, .big_endian = kBigEndian});
    const unsigned integer = words.is_integer() ? ~0U : 0;
    seen.integers |= integer & (words.high | words.low);
    seen.floats |= ~integer;
    seen.tiny_floats |= words.is_tiny() ? ~integer & (words.high << 1 | words.low) : 0;
  }
  return seen;
}

Seen scan(const Floats& floats, Seen seen = {}) {
  const bool big = floats.type.big_endian;
  const auto scanner = floats.type.size == kWord ? (big ? scan_as<4, true> : scan_as<4, false>)
                                                 : (big ? scan_as<8, true> : scan_as<8, false>);
  return scanner(floats.bytes, seen);
}

// Stops at a tiny float, after which nothing else matters.
Seen scan_all(const ReadBytes& record, const Ends& ends, const Element& type) {
  constexpr std::uint64_t kBlockBytes = 1 << 17;
  Seen seen = scan(ends.head(type));
  std::vector<std::byte> block;
  for (std::uint64_t at = ends.head(type).bytes.size(); at < ends.size() && seen.tiny_floats == 0;
       at += block.size()) {
    block.resize(std::min(ends.size() - at, kBlockBytes));
    record(at, block);
    seen = scan({block, type}, seen);
  }
  return seen;
}

// The low word of an f64 is noise. Its chance of looking like an everyday f32 is 1 in 4, of looking
// like one as large as the high word 1 in 32, and half that for each further bit that they share.
bool are_singles(const Floats& doubles) {
  constexpr int kEnoughBits = 28;
  const auto exponent = [](std::uint32_t word) { return static_cast<int>(word >> 23 & 0xff); };
  const auto is_everyday = [&](std::uint32_t word) { return std::abs(exponent(word) - 127) < 32; };
  int bits = 0;
  std::bitset<1 << 16> counted;
  for (std::size_t i = 0; i < doubles.size(); ++i) {
    const Words words = doubles[i];
    const std::uint32_t low = words.low;
    if (words.is_small(low) || words.is_integer() || words.is_text()) continue;
    if (!is_everyday(low) || !is_everyday(words.high)) return false;
    // An f64 that was once an f32 has 29 zeros there, and one that recurs counts once.
    const std::size_t kind = low >> 12 & 0xffff;
    if (low << 3 == 0 || counted[kind]) continue;
    counted[kind] = true;
    bits += std::max(std::abs(exponent(low) - exponent(words.high)) < 4 ? 5 : 2,
                     std::countl_zero(low ^ words.high) - 4);
  }
  return bits >= kEnoughBits;
}

// Out of step, noise takes the place of the exponent.
bool are_in_step(const Floats& doubles) {
  const auto exponent = [](std::uint32_t word) { return static_cast<int>(word >> 20 & 0x7ff); };
  const auto is_everyday = [&](std::uint32_t word) {
    return std::abs(exponent(word) - 1023) < 200;
  };
  const auto are_near = [&](std::uint32_t x, std::uint32_t y) {
    return std::abs(exponent(x) - exponent(y)) < 64;
  };
  // Numbers may be far from everyday ones, as in the tails of a bell curve, if they get there by
  // degrees.
  std::size_t unusual = 0;
  std::size_t gradual = 0;
  for (std::size_t i = 0; i < doubles.size(); ++i) {
    const Words words = doubles[i];
    if (is_everyday(words.high) || (exponent(words.high) == 0x7ff && !words.is_integer()) ||
        words.is_zero() || (words.may_be_other(words.high) && words.may_be_other(words.low))) {
      continue;
    }
    ++unusual;
    if (doubles.size() == 1) continue;
    const Words beside = doubles[i == 0 ? 1 : i - 1];
    const bool low_leads = is_everyday(words.low) && are_near(words.low, beside.low);
    gradual += are_near(words.high, beside.high) && !low_leads ? 1 : 0;
  }
  return doubles.size() > 0 && 4 * gradual >= 3 * unusual;
}

// Where the f64s start, if the record is such, with an i32 or characters where no whole one is
// left.
std::optional<std::uint64_t> lead_of(const Ends& ends, const Element& type) {
  const Element single = Element::number(DType::f32, type.big_endian);
  const Words first = ends.head(single)[0];
  const Words last = ends.tail(single)[ends.tail(single).size() - 1];
  const auto fits = [&](std::uint64_t lead) {
    return (lead == 0 || first.may_be_other(first.high)) &&
           ((ends.size() - lead) % type.size == 0 || last.may_be_other(last.high)) &&
           are_in_step(ends.head(type, lead));
  };
  const bool is_whole = ends.size() % type.size == 0;
  const bool has_count = first.high != 0 && is_count(first.high);
  if (is_whole && ((!has_count && !first.is_text()) || fits(0))) return 0;
  if (fits(kWord)) return kWord;
  if (is_whole ? !has_count : fits(0)) return 0;
  return std::nullopt;
}

void find_strays(const Ends& ends, Magnitudes& usual, Reading& reading) {
  const Floats head = ends.head(reading.element, reading.lead);
  const Floats tail = ends.tail(reading.element, reading.lead);
  usual.add(head);
  if (!ends.is_all()) usual.add(tail);
  find_outlandish(head, usual, reading.strays);
  if (!ends.is_all()) find_outlandish(tail, usual, reading.strays);
  find_counts(head, false, reading.strays);
  find_counts(tail, true, reading.strays);
  if (reading.lead > 0) reading.strays.integers.push_back({0, reading.lead});
  if (const std::uint64_t rest = (ends.size() - reading.lead) % reading.element.size)
    reading.strays.integers.push_back({ends.size() - rest, rest});
}

}  // namespace

void Reading::merge(Reading other) {
  const Seen both{seen.integers | other.seen.integers, seen.floats | other.seen.floats,
                  seen.tiny_floats | other.seen.tiny_floats};
  if (other.look >= look) *this = std::move(other);
  seen = both;
}

void Reading::glance_at(std::span<const std::byte> start) {
  if (is_single_or_double(element)) seen = scan({start.subspan(lead), element}, seen);
}

bool Reading::has_scattered_integers() const {
  return is_single_or_double(element) && seen.integers != 0 && seen.tiny_floats == 0;
}

Reading Surveyor::reading_of(const ReadBytes& record, std::uint64_t size) {
  const bool is_whole = size % given_.size == 0;
  Reading plain = is_whole ? Reading{Look::values, given_} : Reading{Look::bytes, {}};
  if (!is_float(given_.dtype) || given_.size < kWord || size % kWord != 0) return plain;

  const Ends ends(record, size);
  const Element single = Element::number(DType::f32, given_.big_endian);
  if (are_characters(ends.head(single))) return {Look::characters, {}};
  const bool singles = given_.dtype == DType::f64 && are_singles(ends.head(given_));
  const bool as_given = is_whole && is_single_or_double(given_) && !singles;
  const Seen seen = scan_all(record, ends, as_given ? given_ : single);
  if (seen.floats == 0) {
    if (seen.integers == 0 && is_whole) return {Look::zeros, given_};
    return {Look::integers, Element::number(DType::i32, given_.big_endian), 0, seen};
  }
  if (!is_single_or_double(given_)) return plain;

  Reading reading{singles ? Look::singles : Look::values, singles ? single : given_, 0, seen};
  const bool doubles = reading.element.dtype == DType::f64;
  if (doubles) {
    const std::optional<std::uint64_t> lead = lead_of(ends, given_);
    if (!lead) return {Look::bytes, {}};
    reading.lead = *lead;
    if (*lead > 0 || !is_whole)
      reading.seen =
          scan(ends.tail(given_, *lead), scan(ends.head(given_, *lead), {.integers = 1}));
  }
  find_strays(ends, doubles ? of_doubles_ : of_singles_, reading);
  return reading;
}

}  // namespace repdiff::fortran
