// What reading the values gives, for the judge to work from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/summary.h"
#include "model/result.h"
#include "model/sketch.h"

namespace repdiff {

// Of one pair of arrays.
struct Measured {
  Summary summary;
  // The lowest position whose bits differ, if that was asked for and there is one.
  std::optional<std::uint64_t> first_difference{};
  // One for each index along the axis, if there is one.
  std::vector<Slice> slices{};
  // For each of those, or for the whole; empty unless they were asked for.
  std::vector<Profiles> profiles{};
};

// Of one check. All is null if it is not measurable.
struct Measurement {
  // Null if the values were not decoded.
  Measured* values = nullptr;
  // Whether equal stored bytes made that needless.
  bool has_equal_bytes = false;
  // Why reading failed, if it did.
  std::string error{};
  // Null without true values.
  const Summary* a_to_truth = nullptr;
  const Summary* b_to_truth = nullptr;
  // In place of `values`, where a side has only its sketch.
  std::shared_ptr<const Sketch> sketch_a{};
  std::shared_ptr<const Sketch> sketch_b{};
};

// Over the fields of a series: A against B, and each against the truth.
struct SeriesTotal {
  Summary pair;
  Summary a_to_truth;
  Summary b_to_truth;
};

struct VariableResults {
  // Both by Slot::number. Each process judges only some.
  std::vector<VariableResult> variables;
  std::vector<std::uint8_t> is_judged;
  // By Slot::series.
  std::map<std::size_t, SeriesTotal> totals;
};

}  // namespace repdiff
