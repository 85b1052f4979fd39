// The command line, parsed and checked.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "options/settings.h"

namespace repdiff {

enum class Command : std::uint8_t { compare, stats, calibrate };

struct Arguments {
  Command command = Command::compare;
  // The help, the version or the list of SIMD targets, if that is all that is asked for.
  std::string message;
  std::vector<std::string> files;
  Settings settings;
  std::string format = "table";
  std::vector<std::string> reports;
  std::string policy;
  std::string policy_to_write;
  bool quiet = false;
  bool verbose = false;
  bool histogram = false;
  bool profile = false;
  int threads = 0;  // 0 for all that the process may use
  std::string simd;
};

// Throws Error, saying what is wrong and what to do.
// The process that `writes_reports` first removes the older ones.
Arguments parse_arguments(const std::vector<std::string>& words, bool writes_reports);

}  // namespace repdiff
