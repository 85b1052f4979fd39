#include "judge/variable.h"

#include <algorithm>
#include <deque>
#include <map>

#include "array/cells.h"
#include "array/views.h"
#include "dataset/metadata.h"
#include "execute/measure.h"
#include "judge/assumed_type.h"
#include "judge/envelope.h"
#include "judge/spacing.h"
#include "judge/text/numerals.h"
#include "judge/truth.h"
#include "judge/values.h"
#include "model/text.h"

namespace repdiff {
namespace {

Judgement failure(Verdict verdict, std::string reason) {
  return {.verdict = verdict, .reason = std::move(reason)};
}

Place place_at(const Operand& a, const Operand& b, std::uint64_t position) {
  return {position, value_at(a, position), value_at(b, position)};
}

Judgement judge_texts(const Operand& a, const Operand& b, const Summary& summary) {
  Judgement judgement{summary.differing == 0 ? Verdict::identical : Verdict::different};
  Statistics& statistics = judgement.statistics;
  statistics.count = statistics.compared = summary.count;
  statistics.differing = statistics.failing = summary.differing;
  if (summary.differing == 0) return judgement;
  judgement.reason = "the text differs at " + count_text(summary.differing, "position");
  judgement.evidence = statistics.worst = place_at(a, b, summary.argmaxes[kGreatestDiff].position);
  return judgement;
}

void describe(VariableResult& result, const Variable& variable) {
  result.dtype = variable.dtype;
  result.step = variable.step;
  result.shape = variable.shape;
}

// As when a copy of a run still links to the files of the next. Empty if there is none.
std::string shared_source(const Input& a, const Variable& x, const Input& b, const Variable& y) {
  if ((x.sources.empty() && y.sources.empty()) || a.file().path() == b.file().path()) return {};
  for (const auto& [own, other, file] : {std::tuple(&x, &y, &b.file()), {&y, &x, &a.file()}}) {
    for (const std::string& source : own->sources) {
      if ((source == file->path() || std::ranges::count(other->sources, source) > 0) &&
          !is_named_by_content(source))
        return source;
    }
  }
  return {};
}

// The result as far as it is known without reading. It has a reason unless there are values to
// read.
VariableResult first_look(const Reference& reference, const Pair& pair) {
  const Match& match = pair.match;
  VariableResult result;
  result.name = match.named->name;
  result.policy_rule = reference.resolved.label;
  if (const Variable& described = match.a != nullptr ? *match.a : *match.b;
      described.error.empty()) {
    describe(result, described);
    result.dimensions = match.named->dimensions;
  }
  for (const auto& [input, variable] :
       {std::pair(&reference.a, match.a), std::pair(pair.b, match.b)}) {
    if (variable == nullptr) continue;
    const std::string& cause = variable->error.empty() ? variable->unreachable : variable->error;
    if (cause.empty()) continue;
    result.judgement = failure(Verdict::error, input->file().name() + ": " + cause);
    return result;
  }
  if (match.a == nullptr || match.b == nullptr) {
    result.presence = match.a != nullptr ? Presence::only_in_a : Presence::only_in_b;
    result.judgement =
        failure(Verdict::different, match.a != nullptr ? "missing from B" : "only in B");
  } else if (const std::string shared = shared_source(reference.a, *match.a, *pair.b, *match.b);
             !shared.empty()) {
    result.judgement = failure(Verdict::error, "both files take it from " + shared +
                                                   ", so it would meet only itself" +
                                                   exclusion_hint({result.name}));
  }
  return result;
}

// A pair whose values must be read.
struct Reading {
  Outcome* outcome;
  Operand a;
  Operand b;
  Rule rule;
  std::optional<std::size_t> axis;
};

class VariableComparison {
 public:
  VariableComparison(const Reference& reference, const Settings& settings,
                     Communicator* communicator)
      : reference_(reference), settings_(settings), communicator_(communicator) {}

  std::vector<Outcome> run(std::span<const Pair> pairs) {
    std::vector<Outcome> outcomes(pairs.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      outcomes[i].result = first_look(reference_, pairs[i]);
      if (outcomes[i].result.judgement.reason.empty()) plan(pairs[i], outcomes[i]);
    }
    for (const auto& [kind, readings] : passes_) read_or_fail(readings);
    for (std::size_t i = 0; i < pairs.size(); ++i) check_attributes(pairs[i], outcomes[i].result);
    return outcomes;
  }

 private:
  // A's variable, or with --broadcast as many of it as B has slices.
  const Variable& facing(const Variable& a, const Variable& b, VariableResult& result) {
    std::optional<Variable> repeated = settings_.broadcast ? repeated_like(a, b) : std::nullopt;
    if (!repeated) return a;
    describe(result, *repeated);
    result.dimensions = b.dimensions;
    result.broadcast = true;
    return repeated_.emplace_back(std::move(*repeated));
  }

  void plan(const Pair& pair, Outcome& outcome) {
    VariableResult& result = outcome.result;
    const Operand b{pair.b->file().name(), *pair.match.b};
    const Operand a{reference_.a.file().name(), facing(*pair.match.a, b.variable, result)};
    std::string difference = dimension_difference(a.variable, reference_.a.dataset().dimensions,
                                                  b.variable, pair.b->dataset().dimensions);
    if (difference.empty()) difference = structure_difference(a.variable, b.variable);
    if (!difference.empty()) {
      if (!pair.in_series) difference += broadcast_hint(a.variable, b.variable, *pair.b);
      if (pair.b->dataset().format == "raw") difference += offset_hint();
      result.judgement = failure(Verdict::different, std::move(difference));
      try {
        explain_printed_structure(result, a, b);
      } catch (const Error& error) {
        result.judgement = failure(Verdict::error, error.what());
      }
      return;
    }
    std::optional<std::size_t> axis = axis_named(settings_.by, a.variable);
    if (!axis && a.variable.dimensions.empty()) axis = axis_named(settings_.by, b.variable);
    if (pair.in_series) {
      axis.reset();
      outcome.summaries = std::make_unique<Summaries>();
    }
    const ResolvedRule& resolved = reference_.resolved;
    if (!pair.in_series) {
      if (std::string misfit = misfit_of(resolved.envelope, axis ? result.shape[*axis] : 0);
          !misfit.empty()) {
        result.judgement = failure(Verdict::error, std::move(misfit));
        return;
      }
    }
    const bool needs_values = needs_extents() || resolved.criteria.tolerance.fail_on_nan || axis ||
                              pair.in_series || reference_.truth != nullptr;
    if (!needs_values && stored_alike(a, b, communicator_)) {
      result.judgement.verdict = Verdict::identical;
      if (Progress* progress = settings_.resources.progress)
        progress->elements.done += element_count(result.shape);
      return;
    }
    const auto quantity = [&](const Variable& v) {
      // Calibration learns rules that name their variables, for all but coordinates.
      const bool is_lifted =
          resolved.names_it || (settings_.wants_extents && v.role != Role::coordinate);
      return Quantity{v.dtype, v.step, is_lifted ? Role::data : v.role};
    };
    Rule rule =
        choose_rule(resolved.criteria.tolerance, quantity(a.variable), quantity(b.variable));
    rule.config.tracks_range |= needs_extents();
    watch_subnormals(rule.config, a.variable, b.variable);
    passes_[{result.shape, axis}].push_back({&outcome, a, b, rule, axis});
  }

  bool needs_extents() const {
    return settings_.wants_extents || !reference_.resolved.envelope.empty();
  }

  // For two variables whose shapes differ.
  std::string_view offset_hint() const {
    return settings_.reading.raw.offset > 0 ? " (--offset applies to every raw file)" : "";
  }

  std::string_view broadcast_hint(const Variable& a, const Variable& b, const Input& of_b) const {
    if (!settings_.broadcast) {
      return a.shape.size() < b.shape.size() && repeated_like(a, b)
                 ? " (--broadcast compares A with each slice of B)"
                 : "";
    }
    const std::uint64_t in_a = element_count(a.shape);
    const std::uint64_t in_b = element_count(b.shape);
    const bool is_raw = of_b.dataset().format == "raw";
    if (repeated_like(b, a) || (is_raw && in_b > 0 && in_b < in_a && in_a % in_b == 0))
      return " (for --broadcast, give the single slice first)";
    return is_raw ? " (B holds no whole number of slices)" : "";
  }

  void read_or_fail(std::span<const Reading> readings) {
    try {
      read(readings);
    } catch (const std::exception& error) {
      if (readings.size() > 1) {
        // One damaged run must not cost the others their results.
        for (const Reading& reading : readings) read_or_fail({&reading, 1});
        return;
      }
      give_up(readings.front().outcome->result, error);
    }
  }

  static void give_up(VariableResult& result, const std::exception& error) {
    result.judgement = failure(Verdict::error, error.what());
    result.measured = false;
  }

  void read(std::span<const Reading> readings) {
    const Reading& first = readings.front();
    std::vector<Operand> operands = {first.a};
    std::vector<Probe> probes;
    std::deque<SliceCollector> collectors;
    for (const Reading& reading : readings) {
      const VariableResult& result = reading.outcome->result;
      probes.push_back({0, operands.size(), reading.rule.config, nullptr, result.broadcast});
      if (reading.axis)
        probes.back().slices = &collectors.emplace_back(reading.rule, result.shape, *reading.axis,
                                                        reference_.resolved.envelope);
      operands.push_back(reading.b);
    }
    const bool has_truth = reference_.truth != nullptr;
    if (has_truth) {
      const Variable& truth = truth_facing(first);
      for (std::size_t side = 0; side < operands.size(); ++side)
        probes.push_back({side, operands.size(), truth_config(operands[side].variable, truth)});
      operands.push_back({reference_.truth->file_name, truth});
    }

    const std::vector<Measured> measured =
        measure(operands, probes, settings_.resources, communicator_);
    for (std::size_t i = 0; is_root(communicator_) && i < readings.size(); ++i) {
      Outcome& outcome = *readings[i].outcome;
      try {
        conclude(readings[i], measured[i], probes[i].slices);
      } catch (const std::exception& error) {
        // The others of a team know nothing of this, and would not join in reading again.
        give_up(outcome.result, error);
        continue;
      }
      if (outcome.summaries) outcome.summaries->pair = measured[i].summary;
      if (!has_truth) continue;
      const Summary& of_a = measured[readings.size()].summary;
      const Summary& of_b = measured[readings.size() + 1 + i].summary;
      outcome.result.truth = weigh_against_truth(of_a, of_b);
      if (outcome.summaries) *outcome.summaries = {measured[i].summary, of_a, of_b};
    }
  }

  const Variable& truth_facing(const Reading& reading) {
    const Variable* truth = &reference_.truth->variable;
    if (reading.outcome->result.broadcast && truth->error.empty()) {
      if (std::optional<Variable> repeated = repeated_like(*truth, reading.a.variable))
        truth = &repeated_.emplace_back(std::move(*repeated));
    }
    check_truth({reference_.truth->file_name, *truth}, reading.a.variable, offset_hint());
    return *truth;
  }

  void conclude(const Reading& reading, const Measured& measured, SliceCollector* slices) const {
    VariableResult& result = reading.outcome->result;
    result.judgement = reading.a.variable.dtype == DType::text
                           ? judge_texts(reading.a, reading.b, measured.summary)
                           : judge(reading.rule, measured.summary);
    result.measured = true;
    check_assumed_type(result.judgement, reading.a, reading.b, measured.summary);
    if (slices != nullptr) result.slices = slices->finish(settings_.by, !result.judgement.passed());
    review_printed(result, reading.a, reading.b, reading.rule, reading.axis, settings_.resources);
    result.extent = extent_of(reading.rule, measured.summary);
    if (reading.rule.automatic == AutoRule::coordinate) check_spacing(result, reading.a, reading.b);
    if (result.slices && result.judgement.passed()) result.slices->first_failing.reset();
    if (measured.first_difference)
      result.first_difference =
          std::make_shared<Place>(place_at(reading.a, reading.b, *measured.first_difference));
    hold_to(reference_.resolved.envelope, result);
    if (const auto& evidence = result.judgement.evidence; evidence && !result.bound_checks.empty())
      result.location = location_of(reading.a.variable, reading.b.variable, evidence->position);
  }

  void check_attributes(const Pair& pair, VariableResult& result) const {
    Judgement& judgement = result.judgement;
    const Variable& named = *pair.match.named;
    if (judgement.verdict == Verdict::different && named.is_attribute && !named.open_text)
      judgement.reason += exclusion_hint({named.name});
    if (!judgement.passed() && !result.measured) return;
    if (reference_.a.dataset().is_unnamed || pair.b->dataset().is_unnamed) return;
    std::string difference =
        attribute_difference(*pair.match.a, *pair.match.b, settings_.selection);
    if (difference.empty()) return;
    if (!judgement.reason.empty()) difference += "; and " + judgement.reason;
    judgement.verdict = Verdict::different;
    judgement.reason = std::move(difference);
    judgement.would_pass = {};
  }

  const Reference& reference_;
  const Settings& settings_;
  Communicator* communicator_;
  std::deque<Variable> repeated_;
  // Those of one shape, and with slices along one axis, are read together.
  std::map<std::pair<Shape, std::optional<std::size_t>>, std::vector<Reading>> passes_;
};

}  // namespace

std::vector<Outcome> compare_variable(const Reference& reference, std::span<const Pair> pairs,
                                      const Settings& settings, Communicator* communicator) {
  return VariableComparison(reference, settings, communicator).run(pairs);
}

}  // namespace repdiff
