#include "plan/rule.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernel/element.h"

namespace repdiff {
namespace {

DistanceUnit distance_unit_for(const Quantity& a, const Quantity& b) {
  if (a.step > 0 || b.step > 0) return {DType::f64, a.step > 0 ? a.step : b.step};
  if (!is_float(a.dtype) && !is_float(b.dtype)) return {DType::f64, 1};
  const bool by_a =
      !is_float(b.dtype) || (is_float(a.dtype) && mantissa_bits(a.dtype) <= mantissa_bits(b.dtype));
  return {by_a ? a.dtype : b.dtype, 0};
}

AutoRule auto_rule_for(const Rule& rule) {
  const Tolerance& tolerance = rule.tolerance;
  const Quantity& a = rule.a;
  const bool continuous = is_float(a.dtype) && !is_8_bit_float(a.dtype) && a.step == 0;
  if (tolerance.exact) return AutoRule::equal;
  if (is_coordinate(rule)) return continuous ? AutoRule::coordinate : AutoRule::equal;
  if (a.role == Role::category || rule.b.role == Role::category) return AutoRule::equal;
  if (!tolerance.is_auto() && !is_strict(rule)) return AutoRule::none;
  if (a.step > 0) return tolerance.is_auto() ? AutoRule::packed : AutoRule::equal;
  return continuous ? AutoRule::floats : AutoRule::equal;
}

Threshold noise_threshold(DType type) {
  switch (type) {
    case DType::f16:
      return {true, 1e-2, 1e-2, 0};
    case DType::bf16:
      return {true, 5e-2, 5e-2, 0};
    case DType::f32:
      return {true, 1e-4, 1e-4, power_of_two(least_normal_exponent(type))};
    case DType::f64:
      return {true, 1e-9, 1e-9, power_of_two(least_normal_exponent(type))};
    default:
      return {true, 1e-9, 1e-9, 0};
  }
}

Limits limits_of(const Rule& rule) {
  const Tolerance& tolerance = rule.tolerance;
  if (!tolerance.limits_values()) return {};
  Limits limits{true, tolerance.atol.value_or(0), tolerance.rtol.value_or(0), 0};
  if (tolerance.ulps && counts_steps_of_b(rule)) {
    // B's packing must not loosen the limit, so this is the least that A's own ULPs can be.
    const auto ulps = static_cast<double>(*tolerance.ulps);
    const bool floats = is_float(rule.a.dtype);
    double& limit = floats ? limits.rtol : limits.atol;
    limit = std::max(limit, floats ? ulps * power_of_two(-mantissa_bits(rule.a.dtype) - 1) : ulps);
    return limits;
  }
  // Distances saturate, so the greatest stands for all that are greater still.
  if (tolerance.ulps) limits.least_distance = std::min(*tolerance.ulps, kMaxDistance - 1) + 1;
  return limits;
}

void configure_packed(KernelConfig& config, double step_a, double step_b) {
  // Noise changes a value by this much of itself only near zero, and so in a smaller share than
  // this.
  constexpr double kNearZero = 1.0 / 128;
  // 32 epsilons of f32, as a power of two: the tail of the noise that the RMS may show.
  constexpr int kNoiseLog2 = -18;
  // A range that crosses a power of two doubles the step, but a coarser one is B's own doing.
  const double steps = step_a + (step_b > 2 * step_a ? 0 : step_b / 2);
  // Unpacking rounds, and must not tip a difference of exactly this over the limit.
  const double limit = std::min(steps * (1 + 0x1p-20), DBL_MAX);
  config.limits = {true, limit, kNearZero, 0};
  // With a unit that is this limit but for a power of two, one count serves steps and noise.
  config.threshold = {true, power_of_two(kNoiseLog2),
                      std::ldexp(limit, kNoiseLog2 - exponent_of(limit)), 0};
  config.tracks_range = true;
}

}  // namespace

Rule choose_rule(const Tolerance& tolerance, const Quantity& a, const Quantity& b,
                 std::optional<DType> precision) {
  Rule rule{tolerance, a, b, AutoRule::none, {}, a.dtype};
  if (precision && is_float(a.dtype) && a.step == 0 && !is_strict(rule))
    rule.arithmetic = *precision;
  rule.automatic = auto_rule_for(rule);
  KernelConfig& config = rule.config;
  config.distance_unit = distance_unit_for(a, b);
  config.limits = limits_of(rule);
  // The range shows the size of a pattern, and a fill value that would swamp the norms.
  config.tracks_range = is_float(a.dtype) || tolerance.norm_tol;
  // A run in single precision, which the user's limits allow for, has its grid in that too.
  const bool b_is_single = !tolerance.is_auto() && config.distance_unit.type == DType::f32;
  const DType type = b_is_single ? DType::f32 : a.dtype;
  switch (rule.automatic) {
    case AutoRule::floats:
      config.tracks_tail = true;
      config.tail_type = type;
      config.threshold = noise_threshold(type);
      if (is_computed_wider(rule)) {
        // Storing may round the two sides apart, by a last bit of each.
        config.threshold.rtol = power_of_two(1 - mantissa_bits(type));
        config.threshold.unit = noise_threshold(rule.arithmetic).unit;
      } else if (rule.arithmetic != a.dtype) {
        config.tail_type = rule.arithmetic;
        config.threshold = noise_threshold(rule.arithmetic);
      }
      break;
    case AutoRule::packed:
      configure_packed(config, a.step, b.step);
      break;
    case AutoRule::coordinate:
      config.threshold = {true, 0, 1, 0};
      config.tracks_tail = true;
      config.tail_type = type;
      break;
    case AutoRule::none:
    case AutoRule::equal:
      break;
  }
  return rule;
}

}  // namespace repdiff
