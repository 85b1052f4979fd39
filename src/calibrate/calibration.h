// Learns from an ensemble of good runs how fast harmless differences grow.
#pragma once

#include <string>
#include <vector>

#include "model/result.h"
#include "options/settings.h"

namespace repdiff {

// What was learnt of one variable, perhaps over several files.
struct CalibratedVariable {
  // As series_text gives it.
  std::string name;
  // Each is named, in `at`, by its slice or else by its file.
  std::vector<Bounds> steps;
};

struct Calibration {
  // If there are any, the ensemble is refused, and nothing was learnt.
  std::vector<std::string> errors;
  std::size_t members = 0;
  double threshold = 0;
  // One for each variable of a file that some member moves.
  std::vector<PolicyRule> rules{};
  std::vector<CalibratedVariable> variables{};
  // The variables that no member moves, and the coordinates.
  std::vector<std::string> unmoved{};
  std::vector<std::string> warnings{};
};

// Why an ensemble with fewer than kFewestMembers is refused.
std::string too_few_text(std::size_t members);

// The settings under which the members are to be compared with their reference.
Settings measuring(Settings settings);

// `run` is the result of that comparison.
Calibration calibrate(const RunResult& run);

// The rate of false alarms that so many members support, and on what assumptions.
std::string rate_text(std::size_t members);

}  // namespace repdiff
