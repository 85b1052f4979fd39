// The settings as they apply to one pair of files, and a record of which of them ever applied.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "compare/settings.h"

namespace repdiff {

// A setting that applies to nothing in a whole run is most likely mistyped.
class Usage {
 public:
  explicit Usage(const Settings& settings)
      : settings_(settings), rules_(settings.rules.size()), only_(settings.selection.only.size()) {}

  void note_rule(const PolicyRule& rule) { rules_[&rule - settings_.rules.data()] = true; }
  void note_variables(const Contents& contents);
  void note_slices() { sliced_ = true; }

  // Each throws Error if its option applied to nothing.
  void check_only() const;
  void check_by() const;

  std::vector<std::string> idle_rule_warnings() const;

 private:
  const Settings& settings_;
  std::vector<std::atomic<bool>> rules_;
  std::vector<std::atomic<bool>> only_;
  std::atomic<bool> sliced_ = false;
};

struct Ruling {
  Terms terms;
  // The policy's rule that gave them, if one did.
  std::string label{};
  // Whether that rule has limits, and names the variable without a wildcard. Only then is a
  // coordinate's own rule lifted.
  bool names_it = false;
};

struct Scope {
  const Settings& settings;
  Usage& usage;
  // The path below the directories; else A's, as it was given.
  std::string file;
  bool in_directory = false;

  // By the first rule that matches.
  Ruling ruling_for(const Variable& variable) const;
  // For a file that one side lacks, or whose bytes are all there is.
  Ruling ruling_for_file() const;
};

}  // namespace repdiff
