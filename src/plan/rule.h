// Which rule applies to a pair of variables, and what the kernel must gather for it.
#pragma once

#include <cstdint>
#include <optional>

#include "kernel/config.h"
#include "model/role.h"
#include "repdiff/verdict.h"

namespace repdiff {

// What the rule depends on, of one side.
struct Quantity {
  DType dtype = DType::f64;
  double step = 0;
  Role role = Role::data;

  friend bool operator==(const Quantity&, const Quantity&) = default;
};

// The part of `auto` that is in force. Limits that the user gave hold besides.
enum class AutoRule : std::uint8_t { none, floats, packed, coordinate, equal };

struct Rule {
  Tolerance tolerance;
  Quantity a;
  Quantity b;
  AutoRule automatic = AutoRule::none;
  KernelConfig config;
  // The type that A's values were computed in.
  DType arithmetic = DType::f64;
};

// A is the reference, and alone sets the tolerance.
Rule choose_rule(const Tolerance& tolerance, const Quantity& a, const Quantity& b,
                 std::optional<DType> precision = {});

// For measuring two sides without judging them.
inline KernelConfig numbers_only(const Quantity& a, const Quantity& b) {
  return choose_rule({.exact = true}, a, b).config;
}

// Whether the coordinates' rule is in force. It is stricter than limits, but may be looser than the
// default for data, so B alone can bring it in only beside limits.
inline bool is_coordinate(const Rule& rule) {
  return rule.a.role == Role::coordinate ||
         (rule.b.role == Role::coordinate && !rule.tolerance.is_auto());
}

// Whether the default rule holds beside any limits.
inline bool is_strict(const Rule& rule) {
  return rule.a.role != Role::data || rule.b.role != Role::data;
}

// Whether A was rounded to its type only to be stored.
inline bool is_computed_wider(const Rule& rule) {
  return mantissa_bits(rule.arithmetic) > mantissa_bits(rule.a.dtype);
}

inline bool counts_steps_of_b(const Rule& rule) { return rule.a.step == 0 && rule.b.step > 0; }

// How many ULPs of their largest magnitude two coordinates may be apart, as a power of two.
constexpr int coordinate_ulps_log2(DType type) { return mantissa_bits(type) >= 52 ? 12 : 2; }

}  // namespace repdiff
