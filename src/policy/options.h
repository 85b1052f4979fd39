// Every option, defined once. The command-line parser, --help, and the reader and writer of
// policies all work from this table.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "options/settings.h"

namespace repdiff {

// Where an option may be given, and what becomes of it in a policy.
enum Use : std::uint16_t {
  kCompare = 1 << 0,
  kStats = 1 << 1,
  kCalibrate = 1 << 2,
  kFingerprint = 1 << 10,
  // A key at the top of a policy. It counts only if the command line leaves the option unset.
  kTopKey = 1 << 3,
  kRuleKey = 1 << 4,  // in a [[rule]]; its field must be part of Settings::criteria
  kFileKey = 1 << 5,  // in a [[file]]; its field must be part of FileSettings
  kAddsUp = 1 << 6,   // the policy's values follow those of the command line
  kIsLimit = 1 << 7,  // the policy's value counts only if the command line gives no limit at all
  kDrafted = 1 << 8,  // written by --write-policy
  kLearnt = 1 << 9,   // written by `repdiff calibrate`
};

struct Arguments {
  Use command = kCompare;
  // The help, the version or the list of SIMD targets, if that is all that is asked for.
  std::string message;
  std::vector<std::string> files;
  Settings settings;
  std::string format = "table";
  std::vector<std::string> reports;
  std::string difference;
  std::string policy_to_write;
  std::string fingerprint_to_write;
  bool replaces = false;
  // The command that makes the trusted runs, how many it makes, and how many at once. 0 is unset.
  std::string run_command;
  int runs = 0;
  int jobs = 0;
  bool help = false;
  bool version = false;
  bool quiet = false;
  bool verbose = false;
  bool histogram = false;
  bool profile = false;
  int threads = 0;  // 0 for all that the process may use
  std::string simd;
};

// How a policy spells a value. A `name` is a string or an index, and a `shape` a list of counts.
enum class TomlType : std::uint8_t { boolean, number, count, string, name, shape };

// The member of Arguments that an option sets. Values are spelt as on the command line.
struct OptionField {
  TomlType type;
  // Completes "--atol needs ...".
  std::string_view wanted;
  bool repeatable;
  // Returns false, or throws Error with a better explanation, if the value is malformed.
  std::function<bool(std::string_view)> store;
  // Empty if the member is unset.
  std::function<std::vector<std::string>()> values;
};

struct Option {
  std::string_view group;
  // Without dashes, as a policy has it.
  std::string_view name;
  // Empty for a switch.
  std::string_view placeholder;
  std::string help;
  unsigned uses;
  OptionField field;
  char letter = '\0';

  bool has(Use use) const { return (uses & use) != 0; }
};

// In the order of --help. The fields refer to `arguments`.
std::vector<Option> option_table(Arguments& arguments);

// What --format takes.
std::vector<std::string_view> format_names(Use command);

}  // namespace repdiff
