// The members' results, regrouped by variable and step.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/file_series.h"
#include "model/result.h"

namespace repdiff {

// One member's files. Those of all members have the same variables.
using Member = std::span<const FileResult>;

struct Distance {
  double greatest = 0;
  double rel_diff = 0;
  // Where the greatest is; null if nothing differs.
  const Place* worst = nullptr;
};

// A slice, or a whole variable that has none.
struct Step {
  SeriesEntry entry;
  // As Bounds::at.
  std::string at;
  Extent extent;
  std::uint64_t compared = 0;
  // The root mean square of a + b, which turns a rel-diff into an rms-diff.
  double rms_sum = 0;
  std::vector<Distance> members;

  bool is_moved() const;
};

std::vector<Step> steps_of(const FileSeries& series, std::span<const Member> members);

}  // namespace repdiff
