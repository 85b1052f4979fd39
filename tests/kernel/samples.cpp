#include "kernel/samples.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "kernel/element.h"
#include "kernel/kernel.h"
#include "kernel/scalar.h"

namespace repdiff::test {
namespace {

using Random = std::mt19937_64;

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

bool chance(Random& random, unsigned one_in) { return random() % one_in == 0; }

std::uint64_t all_ones(DType type) { return ~std::uint64_t{0} >> (64 - 8 * size_of(type)); }

std::uint64_t encode(DType type, double value) {
  if (!is_float(type)) {
    const double bounded = std::isnan(value) ? 0 : std::clamp(value, -0x1p62, 0x1p62);
    return static_cast<std::uint64_t>(std::llrint(bounded)) & all_ones(type);
  }
  const std::uint64_t sign = std::signbit(value) ? all_ones(type) / 2 + 1 : 0;
  if (std::isnan(value))
    return sign | rank_in(type, HUGE_VAL) | std::uint64_t{1} << (mantissa_bits(type) - 1);
  return sign | rank_in(type, std::fabs(value));
}

void append(Side& side, std::uint64_t bits) {
  const std::size_t size = size_of(side.encoding.type);
  for (std::size_t i = 0; i < size; ++i) {
    side.bytes.push_back(
        static_cast<std::byte>(bits >> 8 * (side.encoding.big_endian ? size - 1 - i : i)));
  }
}

enum class Spread : std::uint8_t {
  normal,
  offset,
  decades,
  all,
  tiny,
  huge,
  whole,
  constant,
  sparse,
  bits
};
enum class Change : std::uint8_t {
  none,
  rare,
  last_bits,
  many_bits,
  noise,
  percent,
  bias,
  unrelated
};

double draw(Random& random, Spread spread, DType type) {
  const double normal = std::normal_distribution<double>()(random);
  const int least = is_float(type) ? least_normal_exponent(type) : 0;
  const int greatest = is_float(type) ? 1 - least : static_cast<int>(8 * size_of(type)) - 2;
  const auto between = [&](int low, int high) {
    return low + static_cast<int>(random() % (high - low + 1));
  };
  const double unit = is_float(type) ? 1 : 20;
  switch (spread) {
    case Spread::offset:
      return 280 + 10 * normal;
    case Spread::decades:
      return std::ldexp(normal, between(std::max(least, -70), std::min(greatest, 30)));
    case Spread::all:
      return std::ldexp(normal, between(least - mantissa_bits(type), greatest));
    case Spread::tiny:
      return std::ldexp(normal, least + between(-mantissa_bits(type), 2));
    case Spread::huge:
      return std::ldexp(std::fmod(normal, 2), greatest);
    case Spread::whole:
      return std::rint(30 * normal);
    case Spread::constant:
      return 3;
    case Spread::sparse:
      return chance(random, 3) ? unit * std::fabs(normal) : 0;
    default:
      return unit * normal;
  }
}

// B's element, given the number that A's element holds.
std::uint64_t changed(Random& random, Change change, Spread spread, DType type, double a) {
  const double normal = std::normal_distribution<double>()(random);
  const std::uint64_t same = encode(type, a);
  switch (change) {
    case Change::none:
      return same;
    case Change::rare:
      return same + (chance(random, 300) ? 1 : 0);
    case Change::last_bits:
      return a == 0 ? same : same + random() % 7 - 3;
    case Change::many_bits:
      return same ^ (random() >> random() % 64 & all_ones(type) >> 6);
    case Change::noise:
      return encode(type, a + std::ldexp(normal, 2 - mantissa_bits(type)));
    case Change::percent:
      return encode(type, a * (1 + normal / 20));
    case Change::bias:
      return same + 1 + random() % 2;
    default:
      return spread == Spread::bits ? random() : encode(type, draw(random, spread, type));
  }
}

std::uint64_t special(Random& random, const Encoding& encoding) {
  if (encoding.missing_count > 0 && !chance(random, 8)) {
    return encoding.missing[random() % encoding.missing_count];
  }
  if (chance(random, 40)) return all_ones(encoding.type);
  return encode(encoding.type,
                pick<double>(random, {NAN, NAN, -NAN, HUGE_VAL, -HUGE_VAL, 0.0, -0.0}));
}

void fill(Case& out, Random& random) {
  const auto spread = static_cast<Spread>(random() % 10);
  const auto change = static_cast<Change>(random() % 8);
  const auto special_one_in = pick<unsigned>(random, {0, 0, 0, 3, 2000});
  const bool specials_match = chance(random, 2);
  out.description += " spread " + std::to_string(static_cast<int>(spread)) + " change " +
                     std::to_string(static_cast<int>(change));
  const DType type_a = out.a.encoding.type;
  const DType type_b = out.b.encoding.type;
  for (std::size_t i = 0; i < out.count; ++i) {
    std::uint64_t a = spread == Spread::bits ? random() & all_ones(type_a)
                                             : encode(type_a, draw(random, spread, type_a));
    std::uint64_t b = changed(random, change, spread, type_b, stored_value(type_a, a));
    if (special_one_in != 0 && chance(random, special_one_in)) {
      Random twin(random());
      Random same = twin;
      if (specials_match || !chance(random, 4)) a = special(twin, out.a.encoding);
      if (specials_match || !chance(random, 4)) b = special(same, out.b.encoding);
    }
    append(out.a, a);
    append(out.b, b);
  }
}

Side random_side(Random& random) {
  Side side;
  Encoding& encoding = side.encoding;
  encoding.type = pick(
      random, {DType::f16, DType::bf16, DType::f32, DType::f32, DType::f64, DType::f64, DType::i8,
               DType::i16, DType::i32, DType::i64, DType::u8, DType::u16, DType::u32, DType::u64});
  encoding.big_endian = chance(random, 3);
  side.quantity.dtype = encoding.type;
  if (chance(random, 3)) {
    encoding.mask(encode(encoding.type, -99));
    if (chance(random, 2)) encoding.mask(encode(encoding.type, 9.97e36));
    encoding.nan_is_missing = chance(random, 4);
  }
  if (chance(random, 3)) {
    encoding.packed = true;
    encoding.packing = {pick(random, {0.125, 0.0013, -3.0, 1e-20}),
                        pick(random, {0.0, 250.5, -7.3}), pick(random, {1.0, 0.1})};
    if (is_integer(encoding.type)) {
      side.quantity = {DType::f64, std::fabs(encoding.packing.scale * encoding.packing.factor)};
    }
  }
  return side;
}

Tolerance random_tolerance(Random& random) {
  Tolerance tolerance;
  if (chance(random, 2)) return tolerance;
  if (chance(random, 2)) tolerance.atol = pick(random, {0.0, 1e-7, 0.01, 1.0});
  if (chance(random, 2)) tolerance.rtol = pick(random, {0.0, 1e-15, 0x1p-23, 0.03});
  if (chance(random, 2)) tolerance.ulps = pick<std::uint64_t>(random, {0, 2, 1000});
  return tolerance;
}

}  // namespace

Case float_case(DType type, std::size_t count, std::uint64_t seed) {
  Random random(seed);
  const Side side{{.type = type}, {type}, {}};
  Case out{std::string(name_of(type)) + " seed " + std::to_string(seed), side, side, count,
           choose_rule(random_tolerance(random), side.quantity, side.quantity)};
  fill(out, random);
  return out;
}

Case mixed_case(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  Case out;
  out.count = count;
  out.a = random_side(random);
  out.b = chance(random, 2) ? out.a : random_side(random);
  if (out.b.quantity.step > 0 && chance(random, 2)) out.b.encoding.packing.offset += 1e-3;
  out.a.quantity.role = chance(random, 8) ? Role::coordinate : Role::data;
  out.rule = choose_rule(random_tolerance(random), out.a.quantity, out.b.quantity);
  out.description = std::string(name_of(out.a.encoding.type)) + " against " +
                    std::string(name_of(out.b.encoding.type)) + " seed " + std::to_string(seed);
  fill(out, random);
  return out;
}

Case grid_case(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  const DType type = pick(random, {DType::u16, DType::u16, DType::i16, DType::u8, DType::u32});
  const int scale = static_cast<int>(random() % 60) - 40;
  Case out;
  out.count = count;
  for (Side* side : {&out.a, &out.b}) {
    // As in GRIB, the offset is a float, whose lowest bit may lie far below the step or above it.
    const auto offset = static_cast<float>(std::ldexp(std::normal_distribution<double>()(random),
                                                      scale + static_cast<int>(random() % 44) - 4));
    const Packing packing{std::ldexp(1, scale + (chance(random, 8) ? 1 : 0)), offset, 1};
    side->encoding = {
        .type = type, .big_endian = seed % 2 == 0, .packed = true, .packing = packing};
    if (chance(random, 4)) side->encoding.mask(all_ones(type));
    side->quantity = {DType::f64, packing.scale};
  }
  if (!chance(random, 4)) {
    const auto near = static_cast<float>(out.a.encoding.packing.offset + std::ldexp(0.3, scale));
    out.b.encoding.packing.offset = chance(random, 2) ? near : out.a.encoding.packing.offset;
  }
  out.rule = choose_rule(random_tolerance(random), out.a.quantity, out.b.quantity);
  out.description = "grid seed " + std::to_string(seed);
  fill(out, random);
  return out;
}

Case shuffled(const Case& original, std::uint64_t seed) {
  std::vector<std::size_t> order(original.count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), Random(seed));
  Case out = original;
  for (auto [to, from] : {std::pair(&out.a, &original.a), std::pair(&out.b, &original.b)}) {
    to->bytes.clear();
    for (const std::size_t i : order)
      append(*to, stored_bits(from->encoding, from->bytes.data(), i));
  }
  return out;
}

std::size_t awkward_length(std::uint64_t seed) {
  Random random(seed);
  const auto around = pick<std::size_t>(random, {1, 4, 8, 16, 64, 128, 1024, 2048, 3072});
  return chance(random, 3) ? random() % 4000 : around + random() % 3 - 1;
}

Summary scalar_summary(const Case& input) {
  Summary summary;
  summary.count = input.count;
  scalar::add_elements(summary, input.pairing(), input.a.at(0), input.b.at(0), input.count, 0);
  take_samples(summary, input.pairing(), input.a.at(0), input.b.at(0), input.count, 0);
  return summary;
}

std::string first_difference(const Summary& x, const Summary& y) {
  const auto same_argmax = [](const Argmax& p, const Argmax& q) {
    return p.key == q.key && p.position == q.position && p.a.stored == q.a.stored &&
           p.b.stored == q.b.stored;
  };
  const auto same_double = [](double p, double q) {
    return bits_as<std::uint64_t>(p) == bits_as<std::uint64_t>(q);
  };
  const std::initializer_list<std::pair<const char*, bool>> members = {
      {"count", x.count == y.count},
      {"compared", x.compared == y.compared},
      {"differing", x.differing == y.differing},
      {"mismatched", x.mismatched == y.mismatched},
      {"non_finite", x.non_finite == y.non_finite},
      {"same_bits", x.same_bits == y.same_bits},
      {"min_diff", same_double(x.min_diff, y.min_diff)},
      {"max_diff", same_double(x.max_diff, y.max_diff)},
      {"max_distance", x.max_distance == y.max_distance},
      {"histogram", x.histogram == y.histogram},
      {"sums", x.sums == y.sums},
      {"argmaxes",
       std::equal(x.argmaxes.begin(), x.argmaxes.end(), y.argmaxes.begin(), same_argmax)},
      {"beyond", x.beyond == y.beyond},
      {"significant", x.significant == y.significant},
      {"significant_exponents", x.significant_exponents == y.significant_exponents},
      {"over_limit", x.over_limit == y.over_limit},
      {"tail", x.tail == y.tail},
      {"whole", x.whole == y.whole},
      {"range", x.least_a == y.least_a && x.greatest_a == y.greatest_a}};
  for (const auto& [name, same] : members) {
    if (!same) return name;
  }
  return {};
}

}  // namespace repdiff::test
