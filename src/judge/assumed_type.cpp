#include "judge/assumed_type.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <set>

#include "dataset/metadata.h"
#include "judge/verdict.h"
#include "kernel/decode.h"

namespace repdiff {
namespace {

// The bits of the values around a position.
std::vector<std::uint64_t> bits_around(const Operand& side, std::uint64_t position) {
  const Shape& shape = side.variable.shape;
  Box box{unravel(position, shape), Shape(shape.size(), 1)};
  const std::uint64_t count = box.count.back() = std::min<std::uint64_t>(shape.back(), 256);
  box.start.back() =
      std::min(box.start.back() - std::min(box.start.back(), count / 2), shape.back() - count);
  Reader reader(side);
  reader.load(box);
  std::vector<std::uint64_t> bits(box.count.back());
  const void* block = reader.next(bits.size());
  for (std::size_t i = 0; i < bits.size(); ++i)
    bits[i] = stored_bits(side.variable.encoding, block, i);
  return bits;
}

// The low half of an f64 is noise, but that of two f32 is of much the same size as the high half.
bool are_pairs_of_f32(std::span<const std::uint64_t> values) {
  std::set<std::uint64_t> highs;
  std::size_t alike = 0;
  for (const std::uint64_t bits : values) {
    const auto exponent = [&](int shift) { return static_cast<int>(bits >> shift & 0xff); };
    if (highs.insert(bits >> 32).second && exponent(23) > 0 &&
        std::abs(exponent(55) - exponent(23)) <= 8)
      ++alike;
  }
  return alike >= 8 && 4 * alike >= 3 * highs.size();
}

// Small integers are tiny floats, or NaNs if they are negative. Dates, Unix times and letters are
// floats, but far from those around them.
bool differs_in_no_float(DType type, std::span<const std::uint64_t> a,
                         std::span<const std::uint64_t> b) {
  const std::size_t size = size_of(type);
  const auto magnitude = [&](std::uint64_t bits) { return std::abs(stored_value(type, bits)); };
  const auto is_integer = [&](std::uint64_t bits) {
    return bits >> (8 * size - 14) == 0x3fff ||
           (magnitude(bits) > 0 && magnitude(bits) < (size == 4 ? 0x1p-100 : 0x1p-800));
  };
  const auto is_text = [&](std::uint64_t bits) {
    const std::string_view bytes(reinterpret_cast<const char*>(&bits), size);
    return std::ranges::all_of(bytes, [](unsigned char byte) {
      return std::isalnum(byte) || (byte != 0 && std::strchr(" _-:./()", byte));
    });
  };
  const auto is_date = [&](std::uint64_t bits) {
    return magnitude(bits) > (size == 4 ? 0x1p60 : 0x1p480);
  };
  // The bytes of an almost constant field may be letters too.
  const auto has_other_exponent = [&](std::uint64_t bits) {
    return (bits ^ a[0]) >> (8 * size - 8) != 0;
  };
  const bool is_string = a.size() >= 4 && std::ranges::all_of(a, is_text) &&
                         std::ranges::any_of(a, has_other_exponent);
  if (is_string || (size == 8 && are_pairs_of_f32(a))) return !std::ranges::equal(a, b);
  double least = HUGE_VAL;
  double greatest = 0;
  for (const std::uint64_t bits : a) {
    if (is_text(bits) || is_date(bits) || is_integer(bits) || !std::isnormal(magnitude(bits)))
      continue;
    least = std::min(least, magnitude(bits));
    greatest = std::max(greatest, magnitude(bits));
  }
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] == b[i]) continue;
    const double x = magnitude(a[i]);
    const bool is_label = is_text(a[i]) && is_text(b[i]) && (x > 16 * greatest || x < least / 16);
    if (is_integer(a[i]) || is_integer(b[i]) ||
        (greatest > 0 && (is_date(a[i]) ? x > 0x1p30 * greatest : is_label)))
      return true;
  }
  return false;
}

std::string layout_advice(const Variable& x) {
  return fmt::format(
      "say what it holds, as with --layout '{0}={1}{2}' if that is right, or "
      "'{0}=i32{2}[3],{1}{2}'",
      x.name, name_of(x.dtype), x.encoding.big_endian ? "be" : "");
}

}  // namespace

void check_assumed_type(const Operand& side) {
  const Variable& x = side.variable;
  const std::uint64_t count = element_count(x.shape);
  if (!are_assumed_floats(x, x) || x.shape.empty() || count == 0) return;
  for (const std::uint64_t end : {std::uint64_t{0}, count - 1}) {
    const std::vector<std::uint64_t> own = bits_around(side, end);
    std::vector<std::uint64_t> changed = own;
    for (std::uint64_t& bits : changed) bits ^= stored_value(x.dtype, bits) != 0 ? 1 : 0;
    if (x.typing == Typing::header || differs_in_no_float(x.dtype, own, changed))
      throw Error(fmt::format("{}: {} may hold more than {}; {}", side.label, x.name,
                              name_of(x.dtype), layout_advice(x)));
  }
}

void check_assumed_type(Judgement& judgement, const Operand& a, const Operand& b,
                        const Summary& summary) {
  const Variable& x = a.variable;
  const auto differs_around = [&](std::uint64_t position) {
    return differs_in_no_float(x.dtype, bits_around(a, position), bits_around(b, position));
  };
  const std::uint64_t count = element_count(x.shape);
  const std::optional<Place>& worst = judgement.statistics.worst;
  // Headers and trailers stand at the ends.
  if (are_assumed_floats(x, b.variable) && judgement.passed() &&
      summary.differing + summary.non_finite > 0 && !x.shape.empty() &&
      (summary.significant < summary.differing || differs_around(0) ||
       (count > std::min<std::uint64_t>(x.shape.back(), 256) &&
        (differs_around(count - 1) || (worst && differs_around(worst->position)))))) {
    throw Error(fmt::format(
        "{}: it differs in what does not look like {}, but like integers, text or other floats; {}",
        a.label, name_of(x.dtype), layout_advice(x)));
  }
  if (std::min(x.typing, b.variable.typing) != Typing::header ||
      judgement.verdict == Verdict::identical)
    return;
  fail(judgement,
       "a short record beside long ones may be a header, and must be equal; " + layout_advice(x),
       judgement.statistics.worst);
}

}  // namespace repdiff
