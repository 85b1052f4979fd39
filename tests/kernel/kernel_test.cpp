#include "kernel/kernel.h"

#include <algorithm>
#include <cfenv>

#include "judge/values.h"
#include "kernel/accumulator.h"
#include "kernel/grid.h"
#include "kernel/mpfr_reference.h"
#include "kernel/simd/simd.h"
#include "kernel/simulated_gpu.h"
#include "kernel/wide.h"
#include "repdiff/repdiff.h"
#include "support/catch.h"

namespace repdiff::test {
namespace {

constexpr std::array kFloats = {DType::f16, DType::bf16, DType::f32, DType::f64};
const std::string kNone;

template <class Check>
void on_every_target(Check check) {
  for (const std::string& target : simd::targets()) {
    INFO("on " << target);
    REQUIRE(simd::use_target(target));
    check();
  }
  simd::use_target(simd::targets().front());
}

Summary summary_of(const Case& input, std::size_t from, std::size_t to) {
  Summary summary;
  accumulate(summary, input.pairing(), input.a.at(from), input.b.at(from), to - from, from);
  return summary;
}

// Cut at random places, and merged in random order.
Summary summary_of_pieces(const Case& input, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Summary> pieces;
  for (std::size_t from = 0; from < input.count;) {
    const std::size_t to = std::min(input.count, from + 1 + random() % 1500);
    pieces.push_back(summary_of(input, from, to));
    from = to;
  }
  std::shuffle(pieces.begin(), pieces.end(), random);
  Summary merged;
  for (const Summary& piece : pieces) merged.merge(piece);
  return merged;
}

void check_against_mpfr(const Case& input, std::uint64_t seed) {
  INFO(input.description << ", " << input.count << " pairs");
  const Statistics expected = reference_statistics(input);
  const Summary by_definition = scalar_summary(input);
  Statistics got = judge(input.rule, by_definition).statistics;
  REQUIRE(numbers_text(got) == numbers_text(expected));
  if (input.rule.automatic != AutoRule::packed && input.a.quantity.role != Role::coordinate) {
    // Which values are excused is tested against tests/strictness/float_rule.py.
    if (got.excused > 0 && got.failing == 0) got.worst = expected.worst;
    got.failing += got.excused;
    REQUIRE(failures_text(got) == failures_text(expected));
  }
  const Case other_order = shuffled(input, seed);
  on_every_target([&] {
    REQUIRE(first_difference(summary_of(input, 0, input.count), by_definition) == kNone);
    REQUIRE(first_difference(summary_of_pieces(input, seed), by_definition) == kNone);
    const Summary reordered = summary_of(other_order, 0, input.count);
    REQUIRE(numbers_text(judge(input.rule, reordered).statistics) == numbers_text(expected));
  });
}

bool same_double(double x, double y) {
  return bits_as<std::uint64_t>(x + 0.0) == bits_as<std::uint64_t>(y + 0.0) ||
         (std::isnan(x) && std::isnan(y));
}

}  // namespace

TEST_CASE("floats give MPFR's numbers on every target, in any order and any pieces") {
  for (const DType type : kFloats) {
    for (std::uint64_t seed = 0; seed < 320; ++seed) {
      check_against_mpfr(float_case(type, awkward_length(~seed), seed), seed);
    }
  }
}

TEST_CASE("so do integers, mixed types, masks, packing and limits") {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    check_against_mpfr(mixed_case(awkward_length(~seed), seed), seed);
  }
}

TEST_CASE("so do values on a binary grid, whether or not it is fine enough to be used") {
  int on_grid = 0;
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    const Case input = grid_case(awkward_length(~seed), seed);
    on_grid += common_grid(input.pairing()) ? 1 : 0;
    check_against_mpfr(input, seed);
  }
  CHECK(on_grid > 250);
  CHECK(on_grid < 500);
}

TEST_CASE("values over the limit are counted right where single precision cannot tell") {
  constexpr std::size_t kCount = 8192;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    std::mt19937_64 random(seed);
    const auto between = [&](double low, double high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    // The first pair holds the records, which lets the later blocks take the quick way.
    std::vector<float> a(kCount, 1e30F);
    std::vector<float> b(kCount, -1e30F);
    for (std::size_t i = 1; i < kCount; ++i) {
      a[i] = static_cast<float>(std::exp2(between(seed % 2 == 0 ? -5 : -115, 5)));
      b[i] = static_cast<float>(a[i] * between(0.9, 1));
      if (random() % 8 == 0) a[i] = b[i] = NAN;
    }
    for (int planted = 0; planted < 3; ++planted) {
      const std::size_t i = 1 + random() % (kCount - 1);
      if (seed % 4 < 2) {
        // Rounded to a float, d is on the other side of 1e-4 * 2^k.
        a[i] = std::ldexp(1e-4F, static_cast<int>(random() % 20));
        b[i] = static_cast<float>(a[i] * between(-0x1p-24, 0x1p-24));
      } else {
        // Nearly 1e-4 apart, on either side.
        a[i] = static_cast<float>(16'000'000 + random() % 7 - 3);
        b[i] = a[i] - 1600;
      }
    }
    Case input{"on the edge", {{.type = DType::f32}, {DType::f32}, {}}, {}, kCount, {}};
    input.b = input.a;
    input.a.bytes.assign(std::as_bytes(std::span(a)).begin(), std::as_bytes(std::span(a)).end());
    input.b.bytes.assign(std::as_bytes(std::span(b)).begin(), std::as_bytes(std::span(b)).end());
    input.rule = choose_rule({}, input.a.quantity, input.b.quantity);
    const Summary wanted = scalar_summary(input);
    on_every_target(
        [&] { REQUIRE(first_difference(summary_of(input, 0, kCount), wanted) == kNone); });
  }
}

TEST_CASE("the GPU's threads, run on the host, give the CPU's summary on any grid") {
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    const std::size_t count = awkward_length(~seed) * (seed % 16 == 0 ? 7 : 1);
    const Case input = seed % 2 == 0
                           ? mixed_case(count, seed)
                           : float_case(kFloats.at(seed / 2 % kFloats.size()), count, seed);
    if (is_wide(input.a.encoding) || is_wide(input.b.encoding)) continue;
    const auto blocks = static_cast<unsigned>(1 + seed % 3);
    INFO(input.description << ", " << count << " pairs, " << blocks << " blocks");
    REQUIRE(first_difference(simulate_gpu(input, blocks, seed), summary_of(input, 0, count)) ==
            kNone);
  }
}

TEST_CASE("every path counts the ULPs of 8-bit floats alike") {
  constexpr std::array kNarrow = {DType::f8e4m3, DType::f8e4m3fnuz, DType::f8e5m2,
                                  DType::f8e5m2fnuz, DType::f8e8m0};
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Case input = float_case(kFloats.at(seed % kFloats.size()), awkward_length(~seed), seed);
    input.rule = choose_rule({.ulps = 1}, {kNarrow.at(seed % kNarrow.size())}, input.b.quantity);
    INFO(input.description << " as " << name_of(input.rule.a.dtype));
    const Summary wanted = scalar_summary(input);
    REQUIRE(first_difference(summary_of(input, 0, input.count), wanted) == kNone);
    REQUIRE(first_difference(simulate_gpu(input, 2, seed), wanted) == kNone);
  }
}

TEST_CASE("sum and norm give MPFR's numbers on every target") {
  for (const DType type : kFloats) {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      const Case input = float_case(type, awkward_length(~seed), seed);
      INFO(input.description);
      const Array values(input.a.at(0), input.count, type);
      const double expected_sum = reference_sum(input.a, input.count);
      const double expected_norm = reference_norm(input.a, input.count);
      on_every_target([&] {
        REQUIRE(same_double(sum(values), expected_sum));
        REQUIRE(same_double(norm(values), expected_norm));
      });
    }
  }
}

TEST_CASE("norms neither overflow nor underflow") {
  CHECK(norm(std::array{0x3p700, 0x4p700}) == 0x5p700);
  CHECK(norm(std::array{0x3p-1074, 0x4p-1074}) == 0x5p-1074);
  CHECK(sum(std::array{1e308, 1e308, 1.0, -1e308, -1e308}) == 1);
}

TEST_CASE("the caller's rounding mode changes nothing, and is kept") {
  const Case input = float_case(DType::f64, 3000, 7);
  const Summary expected = scalar_summary(input);
  std::fesetround(FE_UPWARD);
  const Summary got = summary_of(input, 0, input.count);
  const volatile double tiny = 0x1p-80;
  const volatile double rounded = 1 + tiny;
  std::fesetround(FE_TONEAREST);
  CHECK(first_difference(got, expected).empty());
  CHECK(rounded > 1);
}

TEST_CASE("an exact sum carries before its limbs overflow") {
  ExactSum doubled;
  doubled.add(Term{(std::int64_t{1} << 53) - 1, -7});
  for (int i = 0; i < 60; ++i) doubled.merge(ExactSum(doubled));
  CHECK(doubled.quotient(1) == std::ldexp(0x1p53 - 1, 53));
}

TEST_CASE("the known answer holds on every target") {
  on_every_target([] { CHECK_NOTHROW(check_device(Device::cpu)); });
}

}  // namespace repdiff::test
