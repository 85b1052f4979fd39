#include <ostream>
#include <stdexcept>

#include "api/state.h"
#include "judge/values.h"
#include "kernel/element.h"
#include "kernel/kernel.h"
#include "model/text.h"

namespace repdiff {
namespace {

void require(bool condition, const char* otherwise) {
  if (!condition) throw std::invalid_argument(std::string("repdiff: ") + otherwise);
}

Rule checked_rule(const Tolerance& tolerance, DType a, DType b) {
  for (const auto& limit : {tolerance.atol, tolerance.rtol, tolerance.norm_tol}) {
    require(limit.value_or(0) >= 0, "a limit must not be negative or NaN");
  }
  require(!tolerance.exact || !(tolerance.limits_values() || tolerance.norm_tol),
          "exact cannot stand beside a limit");
  return choose_rule(tolerance, {a}, {b});
}

// Restates what lies beyond `limits` from the extremes alone. Of several limits, each may hold for
// other values, and then the extremes cannot tell.
void apply_limits(Summary& summary, const Limits& limits) {
  const Argmax& by_diff = summary.argmaxes[kGreatestDiff];
  const Argmax& by_relative = summary.argmaxes[kGreatestRelative];
  const bool exceeded = by_diff.key > magnitude_key({limits.atol, 0}) &&
                        by_relative.magnitude() > limits.rtol &&
                        summary.max_distance >= limits.least_distance;
  const int given = (limits.atol > 0) + (limits.rtol > 0) + (limits.least_distance > 0);
  require(!exceeded || given <= 1, "pass this tolerance to compare(), since it has several limits");
  summary.beyond = exceeded ? 1 : 0;
  summary.argmaxes[kGreatestBeyond] = limits.atol > 0 ? by_diff : by_relative;
}

}  // namespace

Comparison::State::State(const Array& a, const Array& b, const Tolerance& tolerance)
    : rule(checked_rule(tolerance, a.dtype, b.dtype)) {
  require(a.size == b.size, "the two arrays differ in size");
  require(a.dtype != DType::text && b.dtype != DType::text, "only numbers can be compared");
  require(!is_8_bit_float(a.dtype) && !is_8_bit_float(b.dtype),
          "8-bit floats are compared only in files; widen them to bf16");
}

Comparison compare(Array a, Array b, const Tolerance& tolerance, std::uint64_t first_position) {
  auto state = std::make_shared<Comparison::State>(a, b, tolerance);
  accumulate(state->summary, state->pairing(), a.data, b.data, a.size, first_position);
  return Comparison(std::move(state));
}

Comparison& Comparison::merge(const Comparison& other) {
  const Rule& ours = state_->rule;
  const Rule& theirs = other.state_->rule;
  require(ours.a == theirs.a && ours.b == theirs.b && ours.tolerance == theirs.tolerance,
          "only comparisons of the same types and tolerance can be merged");
  auto merged = std::make_shared<State>(*state_);
  merged->summary.merge(other.state_->summary);
  state_ = std::move(merged);
  return *this;
}

Judgement Comparison::judge() const { return repdiff::judge(state_->rule, state_->summary); }

Judgement Comparison::judge(const Tolerance& tolerance) const {
  const KernelConfig& gathered = state_->rule.config;
  const Rule rule = checked_rule(tolerance, state_->rule.a.dtype, state_->rule.b.dtype);
  require(!rule.config.threshold.on || gathered.threshold.on,
          "the default rule can judge only what compare() gathered with it");
  Summary summary = state_->summary;
  const bool by_extremes = rule.config.limits.on && rule.config.limits != gathered.limits;
  if (by_extremes) apply_limits(summary, rule.config.limits);
  Judgement judgement = repdiff::judge(rule, summary);
  if (by_extremes && summary.differing > 1 && summary.beyond == 1 &&
      judgement.statistics.failing == 1)
    judgement.reason.insert(0, "at least ");
  return judgement;
}

std::ostream& operator<<(std::ostream& out, const Judgement& judgement) {
  const Statistics& numbers = judgement.statistics;
  out << name_of(judgement.verdict) << ": " << count_text(numbers.differing) << " of "
      << count_text(numbers.count, "value") << " differ";
  if (numbers.differing > 0) {
    out << ", min-diff " << number_text(numbers.min_diff) << ", max-diff "
        << number_text(numbers.max_diff) << ", rel-diff " << number_text(numbers.rel_diff)
        << ", max-ulp " << count_text(numbers.max_ulp);
  }
  if (!judgement.reason.empty()) out << "\n  " << judgement.reason;
  if (const auto& place = judgement.evidence) {
    const auto [a, b] = contrast_texts(place->a, place->b);
    out << "\n  at [" << std::to_string(place->position) << "]: " << a << " vs " << b;
  }
  if (!judgement.would_pass.is_auto()) {
    out << "\n  would pass with " << options_text(judgement.would_pass, limit_text);
  }
  return out;
}

std::ostream& operator<<(std::ostream& out, const Comparison& comparison) {
  return out << comparison.judge();
}

}  // namespace repdiff
