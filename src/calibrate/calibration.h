// Learns limits from runs that are trusted to be good. `repdiff calibrate`, --noise and
// --write-policy all get theirs here.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/result.h"
#include "options/settings.h"

namespace repdiff {

// Where the runs come from, which decides what is held against them.
enum class Runs : std::uint8_t {
  given,      // to `repdiff calibrate`
  plain,      // the first of --run, which is only checked
  generated,  // all of --run, from the plain one on, and then any that were given
  noise,      // to --noise, beside a policy whose own rules stand
  drafted,    // compared under --write-policy, and not known to be good
};

// What was learnt of one variable, perhaps over several files.
struct CalibratedVariable {
  // As series_text gives it.
  std::string name;
  // Each is named, in `at`, by its slice or else by its file.
  std::vector<Bounds> steps;
};

struct Calibration {
  // If there are any, the runs are refused, and nothing was learnt.
  std::vector<std::string> errors{};
  // Those that differ from the reference and from one another.
  std::size_t members = 0;
  // Of the band; 0 if there are too few members for one.
  double threshold = 0;
  // Without one, how many times the noise each limit is.
  double factor = 0;
  Learnt learnt{};
  std::vector<CalibratedVariable> variables{};
  // The variables that get no rule.
  std::vector<std::string> unmoved{};
  // For a draft: the differences that no limit can excuse.
  std::vector<std::string> unexcused{};
  std::vector<std::string> warnings{};
};

// The settings under which trusted runs are to be compared with their reference.
Settings measuring(Settings settings);

// `run` is the result of that comparison, or for a draft of any that gathered extents.
Calibration calibrate(RunResult run, Runs source);

// How the limits were set, and the rate of false alarms that so many members support.
std::string method_text(const Calibration& calibration);

// "run.log: CPU Time, 2 kinds of line", for each file.
std::vector<std::string> exclusion_texts(const Learnt& learnt, std::size_t at_most);

}  // namespace repdiff
