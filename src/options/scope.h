// The settings as they apply to one pair of files, and a record of which of them ever applied.
#pragma once

#include <atomic>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "options/rule_index.h"
#include "options/settings.h"

namespace repdiff {

// A setting that applies to nothing in a whole run is most likely mistyped.
class OptionUsage {
 public:
  explicit OptionUsage(const Settings& settings)
      : settings_(settings), rules_(settings.rules), marks_(mark_of_rule(settings.rules.size())) {}

  const RuleIndex& rules() const { return rules_; }

  void note_rule(const PolicyRule& rule) {
    marks_[mark_of_rule(&rule - settings_.rules.data())] = true;
  }
  void note_variables(std::span<const Variable> variables);
  void note_by() { marks_[kBy] = true; }
  void note_range(std::size_t i) { marks_[mark_of_range(i)] = true; }
  void note_sort(std::size_t i) { marks_[mark_of_sort(i)] = true; }
  void note_where() { marks_[kWhere] = true; }
  void note_truth() { marks_[kTruth] = true; }

  // To merge what several processes have noted, or an earlier pass that had fewer rules.
  std::vector<bool> marks() const { return {marks_.begin(), marks_.end()}; }
  void add_marks(const std::vector<bool>& marks);

  // Each throws Error if its option applied to nothing.
  void check_only() const;
  void check_reading() const;
  // For --by and the options that line the runs up. The message may list the `dimensions`.
  void check_alignment(const std::set<std::string>& dimensions) const;
  void check_truth() const;

  std::vector<std::string> idle_rule_warnings() const;

 private:
  // The marks of each repeatable option, and then of the rules, follow these.
  enum Mark : std::uint8_t { kBy, kTruth, kWhere, kLines, kSteps, kFirstPattern };
  static std::size_t mark_of_pattern(std::size_t i) { return kFirstPattern + i; }
  std::size_t mark_of_layout(std::size_t i) const {
    return mark_of_pattern(settings_.selection.only.size()) + i;
  }
  std::size_t mark_of_range(std::size_t i) const {
    return mark_of_layout(settings_.reading.raw.records.size()) + i;
  }
  std::size_t mark_of_sort(std::size_t i) const {
    return mark_of_range(settings_.ranges.size()) + i;
  }
  std::size_t mark_of_rule(std::size_t i) const {
    return mark_of_sort(settings_.sort_keys.size()) + i;
  }

  const Settings& settings_;
  RuleIndex rules_;
  std::vector<std::atomic<bool>> marks_;
};

// For asking only whether what is selected is identical.
Settings for_identity(const Settings& settings);

// Adds what trusted runs have taught, after the rules that there are.
void adopt(Settings& settings, const Learnt& learnt, const std::string& label = {});

struct ResolvedRule {
  Criteria criteria;
  // The policy's rule that gave them, if one did.
  std::string label{};
  // Whether that rule has limits, and names the variable without a wildcard. Only then is the
  // rule of its Role lifted.
  bool overrides_role = false;
  // The rule's, or for a field of a series the part that is its own.
  std::span<const Bounds> envelope{};
};

// What a field of a series is reported as; empty for any other variable.
struct SeriesKey {
  std::string_view name;
  std::string_view label;
};

struct Scope {
  const Settings& settings;
  OptionUsage& usage;
  // The path below the directories; else A's, as it was given.
  std::string file;
  bool in_directory = false;

  ReadOptions reading() const;
  Selection selection() const;
  // By the first rule that matches.
  ResolvedRule resolve(const Variable& variable, const SeriesKey& place = {}) const;
  // Whether --only or a rule asks for this attribute by name.
  bool names(const TextAttribute& attribute) const;
  // For a file that one side lacks, or whose bytes are all there is.
  ResolvedRule resolve_for_file() const;
};

}  // namespace repdiff
