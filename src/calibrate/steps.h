// The members' results, regrouped by variable and step.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/file_series.h"
#include "model/result.h"

namespace repdiff {

// A trusted run, as it compares with the reference.
struct Member {
  std::string path;
  std::vector<FileResult> files{};
};

struct Distance {
  double greatest = 0;
  double rel_diff = 0;
  // Where the greatest is; null if nothing differs.
  const Place* worst = nullptr;
  const Profiles* profiles = nullptr;
  double max_rel = 0;
  // Whether few values differ, and only in their last bits.
  bool only_flips = true;
};

constexpr std::uint64_t kFewValues = 16;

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
  bool only_flips() const;
  // Of the member that is furthest.
  double greatest() const;
  // Fewer values than this do not show a variable's range, nor the size of its noise.
  bool is_field() const { return compared >= kFewValues; }
};

// As Step::rms_sum.
double rms_sum_of(const Statistics& numbers);

// All members must have the same variables.
std::vector<Step> steps_of(const FileSeries& series, std::span<const Member> members);

}  // namespace repdiff
