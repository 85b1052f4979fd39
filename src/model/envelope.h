// Limits that follow steps and levels, as they are learnt from trusted runs, and how a run met
// them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/role.h"
#include "repdiff/dtype.h"

namespace repdiff {

struct Interval {
  double least = 0;
  double greatest = 0;

  friend bool operator==(const Interval&, const Interval&) = default;
};

// Over some pairs of finite values: the greatest |a|, and the greatest |a - b|.
struct Maxima {
  double magnitude = 0;
  double diff = 0;
};

// Along one axis. Each bin but the last covers `width` indices.
struct Profile {
  std::uint64_t axis = 0;
  // The index in A's file at which the first bin starts, and that at which the last one ends.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t width = 1;
  std::vector<Maxima> bins{};
};
using Profiles = std::vector<Profile>;

// What the reference holds in a variable, or in one slice of it.
struct Extent {
  // Of the values that were compared.
  Interval values;
  double step = 0;
  DType dtype = DType::f64;
  // What --precision says; else `dtype`.
  DType arithmetic = DType::f64;
  Role role = Role::data;
  // Only where limits are learnt, or follow levels.
  Profiles profiles{};
  // If so it is from a sketch, which has the levels of only some axes.
  bool is_estimated = false;
};

// A tighter limit on the indices from `first` to `last` along one axis.
struct LevelLimit {
  std::uint64_t axis = 0;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  double atol = 0;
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

  std::vector<LevelLimit> levels{};
  // Whether the values are nothing but rounding, so that `atol` only bounds their size.
  bool is_residual = false;
  // The least relative change of all values that fails. Given for a variable's sharpest step.
  std::optional<double> catches{};
  // A limit on each value's relative difference.
  std::optional<double> max_rel{};

  // A step that no member moves, such as the first, is no more a test of a chaotic model than a
  // constant is.
  bool tests_growth() const {
    return tested && !is_residual && (!members || members->greatest > 0);
  }
};

// The least of their `catches`.
inline std::optional<double> sharpest_of(std::span<const Bounds> steps) {
  std::optional<double> least;
  for (const Bounds& bounds : steps) {
    if (bounds.catches && (!least || bounds.catches < least)) least = bounds.catches;
  }
  return least;
}

inline bool is_for_whole(std::span<const Bounds> envelope) {
  return !envelope.empty() && envelope.front().at.empty();
}

// The limits on one variable. Its names are no patterns, and `file` is empty outside directories.
struct LearntRule {
  std::string file;
  std::string variable;
  std::vector<Bounds> envelope{};
  // Whether the default rule holds as well.
  bool keeps_default = false;
};

// What is no result in one file: variables by name, and lines by regular expression.
struct LearntExclusions {
  std::string file;
  std::vector<std::string> variables{};
  std::vector<std::string> lines{};
};

// All that trusted runs teach.
struct Learnt {
  std::vector<LearntRule> rules;
  std::vector<LearntExclusions> exclusions;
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
