// What one process has found, in the form in which it is merged with another's.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "execute/measurement.h"

namespace repdiff {

// Where work on numbered pieces stopped, and the error if there was one.
struct Stop {
  std::uint64_t at = 0;
  std::optional<std::string> error{};
};

struct SliceParts {
  std::vector<std::pair<std::uint64_t, Slice>> finished;
  std::map<std::uint64_t, Summary> unfinished;
};

struct TileResults {
  std::vector<Measured> measured;
  std::vector<SliceParts> slices;
};

struct FileResults {
  // For each file, its result in each run. Empty where another process has them.
  std::vector<std::vector<FileResult>> files;
  // Which options have applied to something.
  std::vector<bool> usage;
};

// All that ever passes between processes.
using Payload = std::variant<std::string, std::vector<std::string>, std::vector<std::uint64_t>,
                             Stop, TileResults, VariableResults, FileResults, Learnt>;

}  // namespace repdiff
