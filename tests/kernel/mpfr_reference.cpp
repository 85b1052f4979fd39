#include "kernel/mpfr_reference.h"

#include <cstdint>
// After <cstdint>, so that it declares its functions on intmax_t.
#include <mpfr.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <sstream>

namespace repdiff::test {
namespace {

constexpr mpfr_prec_t kExact = 4500;

class Real {
 public:
  explicit Real(mpfr_prec_t precision) {
    mpfr_init2(value_, precision);
    mpfr_set_zero(value_, 1);
  }
  ~Real() { mpfr_clear(value_); }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;

  operator mpfr_ptr() { return value_; }
  mpfr_ptr operator->() { return value_; }
  double rounded() const { return mpfr_get_d(value_, MPFR_RNDN); }

 private:
  mpfr_t value_;
};

struct Format {
  int fraction_bits;
  int exponent_bits;
  double rtol;
  long least_exponent() const { return 2 - (1L << (exponent_bits - 1)); }
};

const std::map<DType, Format> kFormats = {{DType::f16, {10, 5, 1e-2}},
                                          {DType::bf16, {7, 8, 5e-2}},
                                          {DType::f32, {23, 8, 1e-4}},
                                          {DType::f64, {52, 11, 1e-9}}};

void set_float(Real& out, const Format& format, std::uint64_t bits) {
  const std::uint64_t one = std::uint64_t{1} << format.fraction_bits;
  const long all_set = (1L << format.exponent_bits) - 1;
  const long biased = static_cast<long>(bits / one) & all_set;
  if (biased == all_set) {
    mpfr_set_d(out, bits % one == 0 ? HUGE_VAL : NAN, MPFR_RNDN);
  } else {
    mpfr_set_uj_2exp(out, bits % one + (biased > 0 ? one : 0),
                     std::max(biased - 1, 0L) + format.least_exponent() - format.fraction_bits,
                     MPFR_RNDN);
  }
  if (bits >> (format.fraction_bits + format.exponent_bits) != 0) mpfr_neg(out, out, MPFR_RNDN);
}

void set_element(Real& out, const Side& side, std::size_t index) {
  const Encoding& encoding = side.encoding;
  const std::size_t size = size_of(encoding.type);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < size; ++i) {
    bits |= std::to_integer<std::uint64_t>(side.bytes[index * size + i])
            << 8 * (encoding.big_endian ? size - 1 - i : i);
  }
  if (is_float(encoding.type)) {
    set_float(out, kFormats.at(encoding.type), bits);
  } else if (is_signed_integer(encoding.type)) {
    mpfr_set_sj(out, static_cast<std::int64_t>(bits << (64 - 8 * size)) >> (64 - 8 * size),
                MPFR_RNDN);
  } else {
    mpfr_set_uj(out, bits, MPFR_RNDN);
  }
  if (std::count(encoding.missing, encoding.missing + encoding.missing_count, bits) > 0) {
    mpfr_set_nan(out);
  } else if (encoding.packed) {
    const Packing& p = encoding.packing;
    mpfr_set_d(out, (out.rounded() * p.scale + p.offset) * p.factor, MPFR_RNDN);
  }
}

// The signed number of values of the format from zero to x, rounded to it.
void set_rank(Real& rank, const Format& format, Real& x) {
  if (mpfr_zero_p(x)) return mpfr_set_zero(rank, 1);
  const long binade = std::max<long>(mpfr_get_exp(x) - 1, format.least_exponent());
  Real below(128);
  mpfr_set_si_2exp(below, binade - format.least_exponent(), format.fraction_bits, MPFR_RNDN);
  mpfr_abs(rank, x, MPFR_RNDN);
  mpfr_mul_2si(rank, rank, format.fraction_bits - binade, MPFR_RNDN);
  mpfr_roundeven(rank, rank);
  mpfr_add(rank, rank, below, MPFR_RNDN);
  mpfr_set_si_2exp(below, (1L << format.exponent_bits) - 1, format.fraction_bits, MPFR_RNDN);
  mpfr_min(rank, rank, below, MPFR_RNDN);
  mpfr_copysign(rank, rank, x, MPFR_RNDN);
}

std::uint64_t distance_of(const Case& input, Real& a, Real& b, Real& d) {
  const Quantity& qa = input.a.quantity;
  const Quantity& qb = input.b.quantity;
  Real distance(128);
  if (const double step = qa.step > 0 ? qa.step : qb.step; step > 0) {
    mpfr_set_d(distance, std::nearbyint(d.rounded() / step), MPFR_RNDN);
  } else if (is_float(qa.dtype) || is_float(qb.dtype)) {
    const auto bits = [](DType type) {
      return is_float(type) ? kFormats.at(type).fraction_bits : 99;
    };
    const Format& format = kFormats.at(bits(qa.dtype) <= bits(qb.dtype) ? qa.dtype : qb.dtype);
    Real other(128);
    set_rank(distance, format, a);
    set_rank(other, format, b);
    mpfr_sub(distance, distance, other, MPFR_RNDN);
  } else {
    mpfr_sub(distance, a, b, MPFR_RNDN);
  }
  mpfr_abs(distance, distance, MPFR_RNDN);
  return mpfr_get_uj(distance, MPFR_RNDN);
}

void add_square(Real& total, Real& x) {
  Real square(53);
  mpfr_sqr(square, x, MPFR_RNDN);
  mpfr_add(total, total, square, MPFR_RNDN);
}

void set_root(Real& root, Real& total) {
  mpfr_set(root, total, MPFR_RNDN);
  mpfr_sqrt(root, root, MPFR_RNDN);
}

struct Pair {
  std::size_t position;
  long double abs_diff;  // holds what overflows a double
  double size;
  double relative;
  std::uint64_t distance;
};

// The pairs beyond the limit on single values, before the default rule excuses any.
std::vector<Pair> failing_pairs(const Case& input, std::vector<Pair> pairs) {
  const Tolerance& limits = input.rule.tolerance;
  std::erase_if(pairs, [](const Pair& pair) { return pair.abs_diff == 0; });
  if (limits.limits_values()) {
    // Where only B is packed, its steps do not count, but the least that A's ULPs can be.
    const auto is_within_ulps = [&](const Pair& pair, std::uint64_t ulps) {
      const DType type = input.a.quantity.dtype;
      if (input.a.quantity.step > 0 || input.b.quantity.step == 0) return pair.distance <= ulps;
      if (!kFormats.contains(type)) return pair.abs_diff <= static_cast<long double>(ulps);
      return pair.relative <=
             std::ldexp(ulps, -static_cast<int>(kFormats.at(type).fraction_bits) - 1);
    };
    std::erase_if(pairs, [&](const Pair& pair) {
      return (limits.atol && pair.abs_diff <= *limits.atol) ||
             (limits.rtol && pair.relative <= *limits.rtol) ||
             (limits.ulps && is_within_ulps(pair, *limits.ulps));
    });
  } else if (input.rule.automatic == AutoRule::floats) {
    const Format& format = kFormats.at(input.a.quantity.dtype);
    const double flushed =
        format.fraction_bits > 10 ? std::ldexp(1, static_cast<int>(format.least_exponent())) : 0;
    std::erase_if(pairs, [&](const Pair& pair) {
      return pair.size < flushed || pair.relative <= format.rtol;
    });
  }
  return pairs;
}

void add_failures(Statistics& out, const Case& input, const std::vector<Pair>& pairs) {
  const std::vector<Pair> failing = failing_pairs(input, pairs);
  out.failing = out.mismatched + failing.size();
  const std::vector<Pair>& pool = failing.empty() ? pairs : failing;
  if (out.worst || pool.empty()) return;
  out.worst = Place{std::ranges::max_element(pool, {}, &Pair::abs_diff)->position};
}

}  // namespace

Statistics reference_statistics(const Case& input) {
  Statistics out;
  out.count = input.count;
  Real a(64), b(64), d(53), s(53), x(53), diffs(kExact), squared_diffs(kExact),
      squared_sums(kExact);
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < input.count; ++i) {
    set_element(a, input.a, i);
    set_element(b, input.b, i);
    if (!mpfr_number_p(a) || !mpfr_number_p(b)) {
      if (mpfr_equal_p(a, b) != 0 || (mpfr_nan_p(a) && mpfr_nan_p(b))) continue;
      if (out.mismatched++ == 0) out.worst = Place{i};
      continue;
    }
    mpfr_sub(d, a, b, MPFR_RNDN);
    mpfr_add(s, a, b, MPFR_RNDN);
    mpfr_add(diffs, diffs, d, MPFR_RNDN);
    add_square(squared_diffs, d);
    add_square(squared_sums, s);
    const double size = std::max(std::fabs(a.rounded()), std::fabs(b.rounded()));
    mpfr_div_d(x, d, size > 0 ? size : 1, MPFR_RNDN);
    const Pair pair{i, std::fabs(mpfr_get_ld(d, MPFR_RNDN)), size, std::fabs(x.rounded()),
                    distance_of(input, a, b, d)};
    const double diff = d.rounded() + 0.0;
    out.min_diff = pairs.empty() ? diff : std::min(out.min_diff, diff);
    out.max_diff = pairs.empty() ? diff : std::max(out.max_diff, diff);
    out.differing += diff != 0 ? 1 : 0;
    out.max_rel = std::max(out.max_rel, pair.relative);
    out.max_ulp = std::max(out.max_ulp, pair.distance);
    out.ulp_histogram.resize(std::bit_width(out.max_ulp) + 1);
    ++out.ulp_histogram[std::bit_width(pair.distance)];
    pairs.push_back(pair);
  }
  out.compared = pairs.size();
  add_failures(out, input, pairs);
  if (pairs.empty()) return out;

  mpfr_div_ui(diffs, diffs, out.compared, MPFR_RNDN);
  out.mean_diff = diffs.rounded() + 0.0;
  set_root(d, squared_diffs);
  set_root(s, squared_sums);
  out.norm_diff = d.rounded();
  out.norm_sum = s.rounded();
  mpfr_div(x, d, s, MPFR_RNDN);
  out.rel_diff = out.differing == 0 ? 0 : x.rounded();
  mpfr_div_d(x, d, std::sqrt(static_cast<double>(out.compared)), MPFR_RNDN);
  out.rms_diff = x.rounded();
  return out;
}

double reference_sum(const Side& side, std::size_t count) {
  Real x(64), total(kExact);
  for (std::size_t i = 0; i < count; ++i) {
    set_element(x, side, i);
    mpfr_add(total, total, x, MPFR_RNDN);
  }
  return total.rounded();
}

double reference_norm(const Side& side, std::size_t count) {
  Real x(53), total(kExact);
  for (std::size_t i = 0; i < count; ++i) {
    set_element(x, side, i);
    add_square(total, x);
  }
  set_root(x, total);
  return x.rounded();
}

std::string numbers_text(const Statistics& s) {
  std::ostringstream out;
  out << std::hexfloat << "count " << s.count << " compared " << s.compared << " differing "
      << s.differing << " mismatched " << s.mismatched << " min " << s.min_diff << " max "
      << s.max_diff << " mean " << s.mean_diff << " rms " << s.rms_diff << " norm_diff "
      << s.norm_diff << " norm_sum " << s.norm_sum << " rel_diff " << s.rel_diff << " max_rel "
      << s.max_rel << " max_ulp " << s.max_ulp << " histogram";
  for (const std::uint64_t count : s.ulp_histogram) out << ' ' << count;
  return out.str();
}

std::string failures_text(const Statistics& s) {
  return "failing " + std::to_string(s.failing) + " worst " +
         (s.worst ? std::to_string(s.worst->position) : "none");
}

}  // namespace repdiff::test
