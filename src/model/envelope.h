// Limits that change along a dimension, as `repdiff calibrate` learns them, and how a run met them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/role.h"
#include "repdiff/dtype.h"

namespace repdiff {

struct Interval {
  double least = 0;
  double greatest = 0;

  friend bool operator==(const Interval&, const Interval&) = default;
};

// What the reference holds in a variable, or in one slice of it.
struct Extent {
  // Of the values that were compared.
  Interval values;
  double step = 0;
  DType dtype = DType::f64;
  Role role = Role::data;
};

// The limits on one slice, or on a whole variable.
struct Bounds {
  // The slice's label, or else its index; empty for a whole variable.
  std::string at;
  double atol = 0;
  std::optional<double> norm_tol{};
  // False where good runs differ as much as unrelated ones, so that only a blow-up can fail.
  bool tested = true;
  // The rel-diffs of the ensemble that the limits were learnt from.
  std::optional<Interval> members{};
  // The values of that ensemble's reference, by which another one is told from it.
  std::optional<Interval> reference{};

  // A step that no member moves, such as the first, is no more a test of a chaotic model than a
  // constant is.
  bool tests_growth() const { return tested && (!members || members->greatest > 0); }
};

// A slice, or a whole variable, held to its bounds.
struct BoundCheck {
  std::uint64_t slice = 0;
  Bounds bounds;
  double rel_diff = 0;
  // How many times greater the differences could have been. Below 1 they are outside.
  double margin = 0;
  bool has_other_reference = false;

  bool is_outside() const { return margin < 1; }
};

}  // namespace repdiff
