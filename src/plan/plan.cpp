#include "plan/plan.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "dataset/metadata.h"
#include "model/sketch.h"

namespace repdiff {
namespace {

std::optional<std::size_t> axis_for(const Match& match, const std::string& by) {
  if (!match.is_readable()) return std::nullopt;
  const std::optional<std::size_t> axis = axis_named(by, *match.a);
  return axis || !match.a->dimensions.empty() ? axis : axis_named(by, *match.b);
}

// For two matches of one source: whether their views of it are the same too.
bool are_read_together(const Slot& x, const Slot& y) {
  return x.axis == y.axis && x.match->start == y.match->start &&
         x.match->mask_start == y.match->mask_start && x.match->a->shape == y.match->a->shape &&
         x.match->a->dimensions == y.match->a->dimensions;
}

std::uint64_t read_order_of(const std::vector<Slot>& job) {
  const Match& match = *job.front().match;
  return std::max(match.named->read_order, match.b != nullptr ? match.b->read_order : 0);
}

// Empty unless it is there and cannot be read.
std::string read_error(const DatasetPtr& dataset, const Variable* variable) {
  if (variable == nullptr || variable->read_error().empty()) return {};
  return dataset->label + ": " + variable->read_error();
}

// Why the envelope does not suit a variable with so many slices, or 0 for none; empty if it does.
std::string envelope_error(std::span<const Bounds> envelope, std::uint64_t first,
                           std::uint64_t slices) {
  if (envelope.empty() || envelope.front().at.empty()) return {};
  if (envelope.size() != slices) {
    return fmt::format("its rule has limits for {}, but it has {}; calibrate again",
                       count_text(envelope.size(), "slice"), count_text(slices));
  }
  for (std::size_t i = 0; i < envelope.size(); ++i) {
    if (envelope[i].at != std::to_string(first + i))
      return fmt::format("its rule's slices are not {}, {}, {}, ...", first, first + 1, first + 2);
  }
  return {};
}

Rule rule_for(const Check& check, const Settings& settings) {
  const auto quantity = [&](const Variable& v) {
    // A switch may flip in a good run, so categories get limits too.
    const bool is_overridden =
        check.resolved.overrides_role || (settings.is_calibrating && v.role == Role::category);
    return Quantity{v.dtype, v.step, is_overridden ? Role::data : v.role};
  };
  const Variable& a = *check.match->a;
  const Variable& b = *check.match->b;
  const Criteria& criteria = check.resolved.criteria;
  Rule rule = choose_rule(criteria.tolerance, quantity(a), quantity(b), criteria.precision);
  // So that subnormal pairs, which may be integers, are counted. No relative difference exceeds 2,
  // so none is over this limit.
  if (!rule.config.threshold.on && are_assumed_floats(a, b))
    rule.config.threshold = {true, 4, 4, std::ldexp(1, least_normal_exponent(a.dtype))};
  return rule;
}

bool has_sketch_by_index(const Variable& variable, std::size_t axis) {
  return variable.dtype != DType::text &&
         (variable.shape[axis] == 1 ||
          std::ranges::any_of(sketch_axes(variable.shape), [&](const SketchAxis& own) {
            return own.axis == axis && own.width == 1;
          }));
}

// What is asked of it that a sketch cannot tell; empty if nothing is.
std::string_view beyond_sketch(const Check& check) {
  const Tolerance& tolerance = check.rule.tolerance;
  const auto is_converted = [](const Variable* side) {
    return side->sketch && side->encoding.packed;
  };
  if (is_converted(check.match->a) || is_converted(check.match->b)) return "converting its times";
  if (tolerance.ulps) return "--ulps";
  if (tolerance.rtol) return "--rtol";
  if (check.resolved.criteria.outliers) return "--outliers";
  if (check.axis && !has_sketch_by_index(*check.match->a, *check.axis))
    return "--by along this axis";
  const bool has_norm = tolerance.norm_tol || !check.resolved.envelope.empty();
  const bool is_unlimited = tolerance.atol >= std::numeric_limits<double>::max();
  return tolerance.limits_values() && !has_norm && !is_unlimited ? "--atol without --norm-tol" : "";
}

}  // namespace

Check plan_check(const Slot& slot, const Scope& scope) {
  const Pair& pair = *slot.pair;
  const Match& match = *slot.match;
  Check check{slot};
  check.resolved =
      pair.untyped ? ResolvedRule{{{.exact = true}}} : scope.resolve(*match.named, slot.place);
  check.error = read_error(pair.a, match.a);
  if (check.error.empty()) check.error = read_error(pair.b, match.b);
  if (check.error.empty()) check.error = match.error;
  if (!check.is_measurable()) return check;

  check.mismatch = dimension_difference(*match.a, pair.a->dimensions, *match.b, pair.b->dimensions);
  if (check.mismatch.empty()) check.mismatch = structure_difference(*match.a, *match.b);
  if (!check.is_measurable()) return check;

  if (!slot.series)
    check.error = envelope_error(check.resolved.envelope,
                                 slot.axis && !match.start.empty() ? match.start[*slot.axis] : 0,
                                 slot.axis ? match.a->shape[*slot.axis] : 0);
  if (check.error.empty()) check.error = read_error(pair.truth, match.truth);
  check.rule = rule_for(check, scope.settings);
  if (const std::string_view need = check.is_sketched() ? beyond_sketch(check) : ""; !need.empty())
    check.error = fmt::format("{} needs the values, which {} does not hold", need,
                              (match.a->sketch ? pair.a : pair.b)->label);
  const bool needs_extent =
      !pair.untyped && (scope.settings.wants_extents || !check.resolved.envelope.empty());
  check.rule.config.tracks_range |= needs_extent;
  const auto has_levels = [](const Bounds& bounds) { return !bounds.levels.empty(); };
  check.needs_profiles =
      needs_extent && match.a->dtype != DType::text &&
      (scope.settings.wants_extents || std::ranges::any_of(check.resolved.envelope, has_levels));
  check.needs_values = needs_extent || check.rule.tolerance.fail_on_nan || slot.axis ||
                       slot.series || match.truth != nullptr;
  return check;
}

Plan::Plan(std::span<const Pair> pairs, const Scope& scope) : scope_(scope) {
  std::unordered_map<const Variable*, std::vector<std::size_t>> jobs_by_source;
  const auto add = [&](const Slot& slot) {
    // A single run shares nothing.
    if (pairs.size() > 1 && slot.match->source != nullptr) {
      std::vector<std::size_t>& candidates = jobs_by_source[slot.match->source];
      for (const std::size_t job : candidates) {
        if (are_read_together(jobs_[job].front(), slot)) return jobs_[job].push_back(slot);
      }
      candidates.push_back(jobs_.size());
    }
    jobs_.push_back({slot});
  };
  // Learnt limits are by step where they can be, and else for the whole.
  const bool is_by_learnt = scope.settings.wants_extents ||
                            std::ranges::any_of(scope.settings.rules, &PolicyRule::is_learnt);
  for (const Pair& pair : pairs) {
    for (const Series& series : pair.series) {
      const std::size_t first = result_count_;
      for (std::size_t i = 0; i < series.matches.size(); ++i) {
        Slot slot{&pair, series.matches[i], result_count_++};
        if (!series.labels.empty()) {
          slot.series = first;
          slot.place = {series.name, series.labels[i]};
        } else if (!pair.untyped) {
          slot.axis = axis_for(*slot.match, scope.settings.by);
          if (slot.axis && is_by_learnt && (slot.match->a->sketch || slot.match->b->sketch) &&
              !has_sketch_by_index(*slot.match->a, *slot.axis))
            slot.axis.reset();
        }
        add(slot);
      }
    }
  }
  std::ranges::stable_sort(jobs_, {}, read_order_of);
}

Job Plan::job(std::size_t index) const {
  Job job;
  for (const Slot& slot : jobs_[index]) job.push_back(plan_check(slot, scope_));
  return job;
}

}  // namespace repdiff
