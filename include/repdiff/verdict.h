// What goes into a comparison besides the values, and what comes out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "repdiff/dtype.h"

namespace repdiff {

// With no limit set, the rule is `auto`, which accepts rounding noise in any unit.
struct Tolerance {
  // A value passes if any of these three that is set holds.
  std::optional<double> atol{};         // |a - b| <= atol
  std::optional<double> rtol{};         // |a - b| / max(|a|, |b|) <= rtol
  std::optional<std::uint64_t> ulps{};  // at most this many representable values apart
  // Must hold as well: rel_diff <= norm_tol.
  std::optional<double> norm_tol{};
  // Only `identical` passes.
  bool exact = false;
  // NaN or infinity fails even where both sides hold it.
  bool fail_on_nan = false;

  friend bool operator==(const Tolerance&, const Tolerance&) = default;

  bool limits_values() const { return atol || rtol || ulps; }
  bool is_auto() const { return !limits_values() && !norm_tol && !exact; }
};

// From best to worst.
enum class Verdict : std::uint8_t { identical, close, different, error };

// One element, for showing.
struct Value {
  DType dtype = DType::f64;
  bool masked = false;
  double number = 0;
  // In full, where a double may not hold it: integers, f128 and text.
  std::string exact{};
};

// A position, counted in row-major order, and the two values there.
struct Place {
  std::uint64_t position = 0;
  Value a{};
  Value b{};
};

// With d = a - b, over the positions where both values are finite and unmasked.
struct Statistics {
  std::uint64_t count = 0;
  std::uint64_t compared = 0;
  std::uint64_t differing = 0;
  // Positions where NaN, infinity or a mask stands on one side only.
  std::uint64_t mismatched = 0;
  // Those, and the positions beyond the limit on single values.
  std::uint64_t failing = 0;
  // Values that `auto` accepts only because they are small, and have the error of the large ones.
  std::uint64_t excused = 0;
  // Whether an extreme of `a` looks like a fill value, such as -9999, which swamps the norms.
  bool has_fill_value = false;

  double min_diff = 0;
  double max_diff = 0;
  double mean_diff = 0;
  double rms_diff = 0;
  double norm_diff = 0;  // |a - b| as vectors
  double norm_sum = 0;   // |a + b|
  double rel_diff = 0;   // their ratio
  double max_rel = 0;
  std::uint64_t max_ulp = 0;
  // Entry k counts the distances of bit width k: 0, 1, 2-3, 4-7, ...
  std::vector<std::uint64_t> ulp_histogram;

  // The first mismatch, else the greatest |d| among the failing positions, else among all.
  std::optional<Place> worst;
};

struct Judgement {
  Verdict verdict = Verdict::error;
  Statistics statistics{};
  // For `different`: which condition failed, where that shows best, and the smallest limits that
  // would pass, each sufficient alone. There are none if no limit can help.
  std::string reason{};
  std::optional<Place> evidence{};
  Tolerance would_pass{};

  bool passed() const { return verdict <= Verdict::close; }
};

}  // namespace repdiff
