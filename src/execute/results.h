// What one process has found, in the form in which it can be merged with another's.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernel/summary.h"
#include "model/result.h"

namespace repdiff {

// Where work on numbered pieces stopped, and the error if there was one.
struct Stop {
  std::uint64_t at = 0;
  std::optional<std::string> error{};
};

struct SliceParts {
  std::vector<std::pair<std::uint64_t, Slice>> finished;
  std::map<std::uint64_t, Summary> unfinished;
  std::optional<std::uint64_t> first_failing;
};

// Of one pair of variables.
struct Measured {
  Summary summary;
  // The lowest position whose bits differ, if that was asked for and there is one.
  std::optional<std::uint64_t> first_difference{};
};

struct TileFindings {
  std::vector<Measured> measured;
  std::vector<SliceParts> slices;
};

// Of A against B, and of each against the truth.
struct Summaries {
  Summary pair;
  Summary a_to_truth;
  Summary b_to_truth;

  void merge(const Summaries& other) {
    pair.merge(other.pair);
    a_to_truth.merge(other.a_to_truth);
    b_to_truth.merge(other.b_to_truth);
  }
};

struct VariableFindings {
  // Empty where another process has the result.
  std::vector<std::optional<VariableResult>> results;
  // For each series, over its fields.
  std::map<std::size_t, Summaries> totals;
};

struct FileFindings {
  // For each file, its result in each run. Empty where another process has them.
  std::vector<std::vector<FileResult>> results;
  // Which settings have applied to something.
  std::vector<bool> usage;
};

// All that ever passes between processes.
using Payload = std::variant<std::string, std::vector<std::uint64_t>, Stop, TileFindings,
                             VariableFindings, FileFindings>;

}  // namespace repdiff
