#include "formats/fortran/strays.h"

#include <algorithm>
#include <bitset>
#include <cstdlib>

#include "model/numeral.h"

namespace repdiff::fortran {
namespace {

constexpr std::uint32_t kBlanks = 0x2020'2020;

unsigned magnitude_of(const Words& words) { return words.high >> 24 & 0x7f; }

// The log2 of how much likelier its low bytes are in a string than in a mantissa.
unsigned evidence_in(std::uint32_t word, std::size_t bytes) {
  const auto byte = [&](std::size_t i) { return static_cast<char>(word >> 8 * i); };
  // As in 44.8, 57.6 and 40/3.
  if ((byte(1) == '3' || byte(1) == 'f' || byte(1) == 'U') && std::abs(byte(0) - byte(1)) <= 1)
    return 0;
  unsigned bits = 0;
  for (std::size_t i = 0; i < bytes; ++i) {
    const bool is_usual = text::is_ascii_letter(byte(i)) || text::is_digit(byte(i));
    bits += byte(i) == ' ' ? 5 : is_usual || byte(i) == '_' ? 2 : 0;
  }
  return bits;
}

// Floats that are nearly equal are printable together, and so count once.
unsigned evidence_of_text(const Floats& floats, std::size_t first, std::size_t end) {
  std::bitset<1 << 15> counted;
  unsigned bits = 0;
  for (std::size_t i = first; i < end; ++i) {
    const Words words = floats[i];
    if (counted[words.high >> 16]) continue;
    counted[words.high >> 16] = true;
    bits += evidence_in(words.high, 3) + evidence_in(words.low, 4);
  }
  return bits;
}

// A date, or a count in the place of an f64's last digits.
bool may_hold_integer(const Words& words) {
  return is_date_and_hour(words.high) || (words.low - 1 < 1 << 20 && !words.is_tiny());
}

Span span_of(const Floats& floats, std::size_t first, std::size_t end) {
  return {floats.offset + first * floats.type.size, (end - first) * floats.type.size};
}

}  // namespace

void Magnitudes::add(const Floats& floats) {
  for (std::size_t i = 0; i < floats.size(); ++i) {
    const Words words = floats[i];
    bool& seen = seen_[magnitude_of(words)];
    if (!seen) seen = !words.is_text() && !words.is_integer() && !may_hold_integer(words);
  }
}

bool Magnitudes::is_outlandish(const Words& words) const {
  // A step is a factor of 4 in f32, and of 2^16 in f64. Everyday numbers reach 1e6, or 1e19.
  const int slack = words.is_double ? 2 : 4;
  const int everyday = words.is_double ? 4 : 10;
  const auto own = static_cast<int>(magnitude_of(words));
  if ((own >= 64 - everyday && own < 64 + everyday) || seen_[own]) return false;
  return std::none_of(seen_.begin() + std::max(own - slack, 0),
                      seen_.begin() + std::min(own + slack + 1, 128), std::identity());
}

bool are_characters(const Floats& floats) {
  for (std::size_t i = 0; i < floats.size(); ++i) {
    if (!floats[i].is_text()) return false;
  }
  return floats.bytes.size() >= 16 && evidence_of_text(floats, 0, floats.size()) >= 15;
}

void find_outlandish(const Floats& floats, const Magnitudes& usual, Strays& found) {
  constexpr unsigned kEnough = 12;
  const auto is_unlikely = [&](std::size_t i) {
    return floats[i].high == kBlanks || usual.is_outlandish(floats[i]);
  };
  // They are held for each of thousands of records.
  const std::size_t most = found.texts.size() + found.integers.size() + 64;
  for (std::size_t i = 0; i < floats.size(); ++i) {
    if (!is_unlikely(i)) continue;
    if (found.texts.size() + found.integers.size() == most) return;
    // A float beside a string may be printable too, so a string ends with its last unlikely one.
    std::size_t end = i;
    for (std::size_t next = i; next < floats.size() && floats[next].is_text(); ++next) {
      if (is_unlikely(next)) end = next + 1;
    }
    if (end > i && evidence_of_text(floats, i, end) >= kEnough) {
      found.texts.push_back(span_of(floats, i, end));
    } else if (may_hold_integer(floats[i])) {
      found.integers.push_back(span_of(floats, i, i + 1));
    }
    i = std::max(i + 1, end) - 1;
  }
}

void find_counts(const Floats& floats, bool at_end, Strays& found) {
  const std::size_t size = floats.size();
  for (std::size_t count = 0; count < size; ++count) {
    const Words words = floats[at_end ? size - 1 - count : count];
    if (!words.is_zero() && is_count(words.high) && is_count(words.low)) continue;
    if (count > 0 && (words.is_zero() || !words.is_integer()))
      found.integers.push_back(at_end ? span_of(floats, size - count, size)
                                      : span_of(floats, 0, count));
    return;
  }
}

}  // namespace repdiff::fortran
