// The third stage: says how each match is to be measured, and which are read together. It reads no
// elements.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "adapt/pair.h"
#include "options/scope.h"
#include "plan/rule.h"

namespace repdiff {

// One match, and where its result belongs.
struct Slot {
  const Pair* pair = nullptr;
  const Match* match = nullptr;
  // Results are numbered pair by pair, series by series.
  std::size_t number = 0;
  // For a field of a series, the number of that series' first field.
  std::optional<std::size_t> series{};
  SeriesKey place{};
  // The axis along which its numbers are broken down as well.
  std::optional<std::size_t> axis{};

  Operand a() const { return {pair->a->label, *match->a}; }
  Operand b() const { return {pair->b->label, *match->b}; }
  Operand truth() const { return {pair->truth->label, *match->truth}; }
};

// All that is known of a match before its values are read.
struct Check : Slot {
  ResolvedRule resolved{};
  // If set, the two cannot be compared, and this says why.
  std::string error{};
  // If set, their shapes, dimensions or types do not agree, and this says how.
  std::string mismatch{};
  Rule rule{};
  // Whether the numbers are wanted even if the stored bytes are equal.
  bool needs_values = false;
  bool needs_profiles = false;

  bool is_sketched() const { return match->a->sketch || match->b->sketch; }
  bool is_measurable() const { return match->is_paired() && error.empty() && mismatch.empty(); }
};

Check plan_check(const Slot& slot, const Scope& scope);

// Checks that share A's array and its truth, so that one pass serves them all.
using Job = std::vector<Check>;

class Plan {
 public:
  // Keeps references to both.
  Plan(std::span<const Pair> pairs, const Scope& scope);

  std::size_t result_count() const { return result_count_; }
  std::size_t job_count() const { return jobs_.size(); }
  // From any thread. Jobs are made on demand, since a file may hold a million variables.
  Job job(std::size_t index) const;

 private:
  const Scope& scope_;
  std::vector<std::vector<Slot>> jobs_;
  std::size_t result_count_ = 0;
};

}  // namespace repdiff
