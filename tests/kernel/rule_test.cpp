#include <array>
#include <random>
#include <sstream>

#include "judge/values.h"
#include "kernel/kernel.h"
#include "repdiff/repdiff.h"
#include "support/catch.h"

namespace repdiff::test {
namespace {

template <class T>
std::vector<T> field(std::size_t count, double centre, double spread) {
  std::mt19937_64 random(count);
  std::uniform_real_distribution<double> uniform(centre - spread, centre + spread);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(uniform(random));
  return values;
}

template <class T>
std::vector<T> one_ulp_up(std::vector<T> values) {
  for (T& value : values) value = std::nextafter(value, T{INFINITY});
  return values;
}

Judgement judged(const Array& a, const Quantity& qa, const Array& b, const Quantity& qb,
                 const Tolerance& tolerance = {}) {
  const Rule rule = choose_rule(tolerance, qa, qb);
  Summary summary;
  accumulate(summary, {{.type = a.dtype}, {.type = b.dtype}, rule.config}, a.data, b.data, a.size,
             0);
  return judge(rule, summary);
}

std::vector<double> packed(std::vector<double> values, double step, double shift = 0) {
  for (double& value : values) value = std::rint((value + shift) / step) * step;
  return values;
}

// The two words of the binary128 number 1 + low * 2^-112.
std::array<std::uint64_t, 2> just_above_one(std::uint64_t low) { return {low, 0x3fff000000000000}; }

}  // namespace

TEST_CASE("auto accepts last bits and rejects a gross change, in any unit") {
  for (const double unit : {1e-30, 1.0, 1e30}) {
    const auto a = field<float>(5000, 0, unit);
    auto b = one_ulp_up(a);
    CHECK(compare(a, a).judge().verdict == Verdict::identical);
    CHECK(compare(a, b).judge().verdict == Verdict::close);
    b[1234] += static_cast<float>(unit / 100);
    const Judgement judgement = compare(a, b).judge();
    CHECK(judgement.verdict == Verdict::different);
    CHECK(judgement.statistics.failing == 1);
    CHECK(judgement.statistics.worst->position == 1234);
    CHECK(judgement.statistics.worst->b.number == b[1234]);
  }
}

TEST_CASE("auto excuses rare cancellation, but not a small region that is wrong") {
  auto a = field<float>(5000, 2, 1);
  a[7] = 1e-7F;
  auto b = one_ulp_up(a);
  b[7] = -2e-7F;
  CHECK(compare(a, b).judge().statistics.excused == 1);
  CHECK(compare(a, b));
  for (std::size_t i = 0; i < 50; ++i) b[i] = 2 * (a[i] = 1e-7F);
  CHECK_THAT(compare(a, b).judge().reason, mentions("50 values differ"));
}

TEST_CASE("auto rejects a small bias, and whole numbers that differ") {
  const auto a = field<float>(5000, 2, 1);
  auto b = a;
  for (float& value : b) value *= 1.00005F;
  CHECK_THAT(compare(a, b).judge().reason, mentions("rel-diff 2.5e-05 is above 1e-05"));
  const std::vector<double> dates = {20240101120000, 20240102120000};
  const std::vector<double> later = {20240101120001, 20240102120000};
  CHECK_THAT(compare(dates, later).judge().reason, mentions("whole numbers"));
}

TEST_CASE("flushing subnormals to zero is close") {
  CHECK(compare(std::array{1e-40F, 1.5F}, std::array{0.0F, 1.5F}).judge().verdict ==
        Verdict::close);
  CHECK_FALSE(compare(std::array{1e-37F, 1.5F}, std::array{0.0F, 1.5F}));
}

TEST_CASE("the reference sets the tolerance") {
  const auto fine = field<double>(1000, 280, 20);
  const std::vector<float> coarse(fine.begin(), fine.end());
  CHECK(compare(coarse, fine).judge().verdict == Verdict::close);
  CHECK_FALSE(compare(fine, coarse));
  CHECK_FALSE(judged(coarse, {DType::f32}, packed(fine, 0.25), {DType::f64, 0.25}).passed());
}

TEST_CASE("packed data passes where rounding to steps explains the difference") {
  const auto truth = field<double>(5000, 0, 20);
  const Quantity quarters{DType::f64, 0.25};
  const auto a = packed(truth, 0.25);
  const auto reason = [&](const std::vector<double>& b, double step) {
    return judged(a, quarters, b, {DType::f64, step}).reason;
  };
  CHECK(reason(packed(truth, 0.25, 0.001), 0.25).empty());
  CHECK(reason(packed(truth, 0.5), 0.5).empty());
  CHECK(reason(truth, 0).empty());
  CHECK_THAT(reason(packed(truth, 0.25, 0.05), 0.25), mentions("a bias"));
  auto jittered = a;
  for (std::size_t i = 0; i < a.size(); ++i) jittered[i] += i % 2 == 0 ? 0.25 : -0.25;
  CHECK_THAT(reason(jittered, 0.25), mentions("RMS"));
  CHECK_THAT(reason(packed(truth, 1), 1), mentions("4 times as coarse"));
  auto wrong = a;
  wrong[9] += 0.5;
  CHECK_THAT(reason(wrong, 0.25), mentions("1 value differs"));

  const auto few_levels = packed(field<double>(5000, 1, 1), 0.25);
  auto flipped = few_levels;
  flipped[9] += 0.25;
  CHECK_THAT(judged(few_levels, quarters, flipped, quarters).reason, mentions("spans only 8"));
}

TEST_CASE("packed data of few levels passes if only its reference value has moved") {
  const Quantity whole_steps{DType::f64, 1};
  const std::array a = {0.0, 1.0, 2.0};
  CHECK(judged(a, whole_steps, std::array{9e-5, 1.00009, 2.00009}, whole_steps).passed());
  CHECK_FALSE(judged(a, whole_steps, std::array{2e-4, 1.0002, 2.0002}, whole_steps).passed());
}

TEST_CASE("coordinates keep their rule under any limit") {
  const Quantity latitude{DType::f32, 0, Role::coordinate};
  const std::array a = {-90.0F, 0.0F, 90.0F};
  const float ulp = 0x1p-17F;
  CHECK(judged(a, latitude, std::array{-90.0F, 4 * ulp, 90.0F}, latitude).passed());
  const Judgement shifted =
      judged(a, latitude, std::array{-90.0F, 5 * ulp, 90.0F}, latitude, {.atol = 0.5});
  CHECK(shifted.statistics.failing == 1);
  CHECK(shifted.would_pass.is_auto());
  const Quantity step{DType::i32, 0, Role::coordinate};
  CHECK_FALSE(judged(std::array{1, 2}, step, std::array{1, 3}, step, {.atol = 5}).passed());
}

TEST_CASE("no fill value, date or claim of B's loosens a coordinate") {
  const Quantity latitude{DType::f32, 0, Role::coordinate};
  CHECK_FALSE(
      judged(std::array{1e20F, 45.5F}, latitude, std::array{1e20F, 55.5F}, latitude).passed());
  CHECK(
      judged(std::array{1e20F, 45.5F}, latitude, std::array{1e20F, 45.500004F}, latitude).passed());
  const Quantity date{DType::f64, 0, Role::coordinate};
  CHECK_FALSE(
      judged(std::array{20240101120000.0}, date, std::array{20240101120010.0}, date).passed());
  CHECK_FALSE(
      judged(std::array{5e6F, 1.5F}, {DType::f32}, std::array{5e6F, 2.5F}, latitude).passed());
}

TEST_CASE("a difference of one step is within the packing, however it was rounded") {
  const auto a = packed(field<double>(5000, 0, 20), 0.1);
  auto b = a;
  for (std::size_t i = 0; i < b.size(); i += 50) b[i] += 0.1;
  CHECK(judged(a, {DType::f64, 0.1}, b, {DType::f64}).passed());
}

TEST_CASE("integers and categories must be equal unless a limit is given") {
  const std::array<std::int64_t, 1> a = {std::int64_t{1} << 53};
  const std::array<std::int64_t, 1> b = {a[0] + 1};
  CHECK(compare(a, b).judge().statistics.worst->b.exact == "9007199254740993");
  CHECK_FALSE(compare(a, b));
  CHECK(compare(a, b, {.ulps = 1}));
  const Quantity category{DType::f32, 0, Role::category};
  const auto values = field<float>(10, 2, 1);
  CHECK_FALSE(judged(values, category, one_ulp_up(values), category).passed());
}

TEST_CASE("any given limit lets a value pass, and the norm limit must hold as well") {
  const std::array a = {1000.0, 1e-9};
  const std::array b = {1000.5, 2e-9};
  CHECK_FALSE(compare(a, b, {.atol = 1e-6}));
  CHECK_FALSE(compare(a, b, {.rtol = 1e-3}));
  CHECK(compare(a, b, {.atol = 1e-6, .rtol = 1e-3}));
  CHECK_FALSE(compare(a, b, {.atol = 1e-6, .rtol = 1e-3, .norm_tol = 1e-4}));
  CHECK(compare(a, b, {.norm_tol = 1e-3}));
}

TEST_CASE("each suggested limit passes, and anything less does not") {
  const auto a = field<double>(3000, 5, 1);
  const auto b = field<double>(3001, 5, 1);
  const Array first(b.data(), a.size());
  const Tolerance passing = compare(a, first).judge().would_pass;
  CHECK(compare(a, first, {.atol = passing.atol}));
  CHECK(compare(a, first, {.rtol = passing.rtol}));
  CHECK(compare(a, first, {.ulps = passing.ulps}));
  CHECK_FALSE(compare(a, first, {.atol = std::nextafter(*passing.atol, 0)}));
  CHECK_FALSE(compare(a, first, {.rtol = std::nextafter(*passing.rtol, 0)}));
  CHECK_FALSE(compare(a, first, {.ulps = *passing.ulps - 1}));
}

TEST_CASE("no limit excuses a NaN on one side") {
  const std::array<double, 3> a = {1, NAN, HUGE_VAL};
  CHECK(compare(a, a));
  CHECK(compare(a, a, {.fail_on_nan = true}).judge().statistics.failing == 2);
  CHECK_FALSE(compare(a, std::array{1.0, 2.0, HUGE_VAL}, {.atol = HUGE_VAL}));
  CHECK_FALSE(compare(a, std::array<double, 3>{1, NAN, -HUGE_VAL}, {.norm_tol = 1}));
}

TEST_CASE("exact tells signed zeros and types apart") {
  CHECK(compare(std::array{0.0}, std::array{-0.0}).judge().verdict == Verdict::close);
  CHECK_FALSE(compare(std::array{0.0}, std::array{-0.0}, {.exact = true}));
  CHECK_THAT(compare(std::array{1.0}, std::array{1.0F}, {.exact = true}).judge().reason,
             mentions("A is f64 and B is f32"));
}

TEST_CASE("f128 is not narrowed before it is subtracted") {
  const auto a = just_above_one(1);
  const auto b = just_above_one(6);
  const Judgement judgement =
      compare({a.data(), 1, DType::f128}, {b.data(), 1, DType::f128}).judge();
  CHECK(judgement.verdict == Verdict::close);
  CHECK(judgement.statistics.min_diff == -0x5p-112);
  CHECK(judgement.statistics.max_ulp == 5);
  CHECK(judgement.statistics.worst->b.exact == "0x1.0000000000000000000000000006p+0");

  const std::array<std::uint64_t, 2> huge = {0, 0x7000000000000000};
  const std::array<std::uint64_t, 2> huger = {0, 0x7001000000000000};
  CHECK(compare({huge.data(), 1, DType::f128}, {huge.data(), 1, DType::f128}));
  CHECK_FALSE(compare({huge.data(), 1, DType::f128}, {huger.data(), 1, DType::f128}));
}

TEST_CASE("comparisons of parts merge, and can be judged again and printed") {
  const std::array a = {1.0, 2.0, 3.0, 4.5};
  const std::array b = {1.0, 2.25, 3.0, 4.0};
  Comparison all = compare({&a[2], 2}, {&b[2], 2}, {}, 2);
  all.merge(compare({a.data(), 2}, {b.data(), 2}));
  std::ostringstream text;
  text << all;
  CHECK(text.str() ==
        "different: 2 of 4 values differ, min-diff -0.25, max-diff 0.5, rel-diff 0.049, max-ulp "
        "562,949,953,421,312\n"
        "  2 values differ by more than 1e-09 relative\n"
        "  at [3]: 4.5 vs 4\n"
        "  would pass with --atol 0.5 or --rtol 0.12 or --ulps 562949953421312");
  CHECK(all.judge({.atol = 0.5}).passed());
  CHECK(all.judge({.rtol = 0.1}).reason == "at least 1 value differs by more than --rtol 0.1");
  CHECK_THROWS_AS(all.judge({.atol = 0.3, .rtol = 0.1}), std::invalid_argument);
  CHECK_THROWS_AS(all.merge(compare(a, b, {.fail_on_nan = true})), std::invalid_argument);
  CHECK_THROWS_AS(compare(a, std::array{1.0}), std::invalid_argument);
  CHECK_THROWS_AS(compare(a, b, {.atol = NAN}), std::invalid_argument);
  Array narrow = a;
  narrow.dtype = DType::f8e4m3;
  CHECK_THROWS_AS(compare(narrow, b), std::invalid_argument);
  CHECK_THROWS_AS(norm(narrow), std::invalid_argument);
}

}  // namespace repdiff::test
