#include "calibrate/calibration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "calibrate/band.h"
#include "calibrate/doubts.h"
#include "calibrate/levels.h"
#include "calibrate/limits.h"
#include "calibrate/members.h"
#include "calibrate/powers.h"
#include "model/error.h"
#include "model/text.h"

namespace repdiff {
namespace {

// Records the reference's range at the middle tested step, which is late enough to depend on the
// whole model.
void record_reference(std::span<Bounds> bounds, std::span<const Step> steps) {
  std::vector<std::size_t> fit;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (bounds[i].tested && steps[i].compared > 0) fit.push_back(i);
  }
  const std::size_t chosen = fit.empty() ? 0 : fit[fit.size() / 2];
  bounds[chosen].reference = steps[chosen].extent.values;
}

void record_sharpest(std::span<Bounds> bounds, std::span<const Step> steps,
                     std::span<const Resolution> resolutions, bool has_initial_state) {
  Bounds* sharpest = nullptr;
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    // The initial state is sharper than any step, but no test of the model.
    if ((i == 0 && has_initial_state) || !bounds[i].tested || bounds[i].is_residual ||
        resolutions[i].magnitude == 0)
      continue;
    const double change = least_change_caught(bounds[i], steps[i], resolutions[i]);
    if (change >= least) continue;
    least = change;
    sharpest = &bounds[i];
  }
  if (sharpest != nullptr) sharpest->catches = least;
}

// Whether the default rule might not pass what this run shows.
bool needs_draft(const VariableResult& variable, bool is_auto) {
  const Judgement& judgement = variable.judgement;
  return judgement.statistics.differing > 0 &&
         (!judgement.passed() || !is_auto || !variable.policy_rule.empty());
}

// Such a type hides most noise, so a run that leaves a field as it is shows that it keeps to its
// last bits.
bool has_few_bits(const Step& step) {
  const Extent& extent = step.extent;
  const auto is_half = [](DType type) { return type == DType::f16 || type == DType::bf16; };
  return (is_half(extent.dtype) || is_half(extent.arithmetic)) && step.is_field() &&
         !is_fill_value(extent.values.least) && !is_fill_value(extent.values.greatest);
}

class Calibrator {
 public:
  Calibrator(std::vector<Member> members, Runs source, bool is_auto, Calibration& result)
      : members_(std::move(members)),
        files_(members_.front().files),
        source_(source),
        is_auto_(is_auto),
        result_(result) {}

  void calibrate() {
    result_.members = is_equal_to_reference(members_.front()) ? 0 : members_.size();
    for (const FileSeries& series : file_series_of(files_)) add(series);
    const bool has_band =
        members_.size() >= kFewestMembers && source_ != Runs::drafted && !moved_.empty();
    const std::vector<std::vector<RawLimits>> limits = has_band ? by_band() : by_multiples();
    if (!result_.errors.empty()) return;
    for (std::size_t i = 0; i < moved_.size(); ++i) learn(moved_[i], limits[i]);
    for (const MovedVariable& residual : residuals_) learn(residual, {});
    const bool is_quiet = stores_less_than_it_computes();
    for (const FileSeries& series : unmoved_) {
      if (!is_quiet || !tighten(series)) result_.unmoved.push_back(series_text(files_, series));
    }
    if (source_ == Runs::drafted) return;
    check_members();
    check_worth();
  }

 private:
  const VariableResult& variable_at(const SeriesEntry& entry) const {
    return files_[entry.file].variables[entry.variable];
  }

  std::string name_at(const SeriesEntry& entry) const { return series_text(files_, {entry}); }

  bool wants_rule(const FileSeries& series) const {
    const VariableResult& first = variable_at(series.front());
    if (first.dtype == DType::text || first.extent.role != Role::data) return false;
    if (source_ == Runs::noise) return first.policy_rule.empty();
    return source_ != Runs::drafted || std::ranges::any_of(members_, [&](const Member& member) {
             return std::ranges::any_of(series, [&](const SeriesEntry& entry) {
               return needs_draft(member.files[entry.file].variables[entry.variable], is_auto_);
             });
           });
  }

  void add(const FileSeries& series) {
    if (!wants_rule(series)) return result_.unmoved.push_back(series_text(files_, series));
    MovedVariable variable{series_text(files_, series), steps_of(series, members_), {}};
    if (std::ranges::none_of(variable.steps, &Step::is_moved) &&
        !std::ranges::all_of(variable.steps, has_few_bits))
      return unmoved_.push_back(series);
    for (const SeriesEntry& entry : series) check_names(entry);
    variable.resolutions = resolutions_of(variable.steps);
    (is_residual(variable.steps, variable.resolutions) && source_ != Runs::drafted ? residuals_
                                                                                   : moved_)
        .push_back(std::move(variable));
  }

  void check_names(const SeriesEntry& entry) {
    const VariableResult& variable = variable_at(entry);
    const std::vector<std::string>& labels =
        variable.slices ? variable.slices->labels : std::vector<std::string>();
    if (!names_.emplace(entry.file, variable.name).second ||
        std::set(labels.begin(), labels.end()).size() < labels.size()) {
      throw Error(name_at(entry) +
                  " has fields that --by cannot tell apart; without it, each has its own limits");
    }
    for (std::size_t axis = 0; !variable.slices && axis < variable.dimensions.size(); ++axis) {
      const std::string& dimension = variable.dimensions[axis];
      if (lower_case(dimension) != "time" || variable.shape[axis] < 2 || has_warned_of_steps_)
        continue;
      has_warned_of_steps_ = true;
      result_.warnings.push_back(
          fmt::format("{} has one limit for all its steps, so the spread of the last excuses a bug "
                      "in the first; give --by {}",
                      name_at(entry), dimension));
    }
  }

  std::vector<std::vector<RawLimits>> by_multiples() const {
    std::vector<std::vector<RawLimits>> limits;
    limits.reserve(moved_.size());
    for (const MovedVariable& variable : moved_)
      limits.push_back(
          multiples_of_noise(source_ == Runs::generated, variable.steps, variable.resolutions));
    return limits;
  }

  std::vector<std::vector<RawLimits>> by_band() {
    std::vector<Track> tracks;
    for (const MovedVariable& variable : moved_) {
      for (Track& track : tracks_of(variable.steps, variable.resolutions))
        tracks.push_back(std::move(track));
    }
    result_.errors = outlier_texts(find_outliers(tracks, members_.size()));
    const Band band = fit_band(tracks, std::vector(members_.size(), true));
    result_.threshold = band.threshold;
    std::vector<std::vector<RawLimits>> limits(moved_.size());
    for (std::size_t i = 0; i < moved_.size(); ++i) {
      for (std::size_t step = 0; step < moved_[i].steps.size(); ++step)
        limits[i].push_back({exp_of(band.limits[kMeasures * i][step]),
                             exp_of(band.limits[kMeasures * i + 1][step])});
    }
    return limits;
  }

  std::vector<std::string> outlier_texts(const std::vector<Outlier>& outliers) const {
    std::vector<std::string> errors;
    for (const Outlier& outlier : outliers) {
      const Step& step = moved_[outlier.track / kMeasures].steps[outlier.step];
      const bool by_greatest = outlier.track % kMeasures == 0;
      std::vector<double> all;
      for (const Distance& member : step.members)
        all.push_back(by_greatest ? member.greatest : member.rel_diff);
      const double own = all[outlier.member];
      std::ranges::sort(all);
      const std::optional<Slices>& slices = variable_at(step.entry).slices;
      errors.push_back(fmt::format(
          "{} is far from the other members: in {}{} its {} is {}, and their median {}; leave it "
          "out unless it is known to be good, and then perturb the others as much",
          members_[outlier.member].path, name_at(step.entry),
          slices ? fmt::format(" at {} {}", slices->dimension, step.at) : "",
          by_greatest ? "greatest difference" : "rel-diff", number_text(own, 2),
          number_text(all[(all.size() - 1) / 2], 2)));
    }
    return errors;
  }

  // A residual has no `limits`.
  Bounds bounds_at(const MovedVariable& moved, std::span<const RawLimits> limits,
                   std::size_t i) const {
    const Step& step = moved.steps[i];
    if (limits.empty()) {
      Bounds bounds = residual_bounds(step, moved.steps);
      // A field may instead be a trace gas in which the runs have parted altogether.
      bounds.tested = !step.is_field() || files_[step.entry.file].is_text;
      return bounds;
    }
    Bounds bounds = bounds_of(step, moved.resolutions[i], limits[i]);
    if (source_ != Runs::drafted) mark_if_saturated(bounds, step, moved.resolutions[i]);
    bounds.max_rel = relative_limit(step, moved.resolutions[i], bounds.atol);
    bounds.levels = level_limits(step, moved.resolutions[i], limits[i], bounds.atol);
    return bounds;
  }

  void learn(const MovedVariable& moved, std::span<const RawLimits> limits) {
    const std::span<const Step> steps = moved.steps;
    CalibratedVariable learnt{moved.name, {}};
    for (std::size_t from = 0, to = 0; from < steps.size(); from = to) {
      const SeriesEntry& entry = steps[from].entry;
      LearntRule& rule = result_.learnt.rules.emplace_back(
          LearntRule{files_[entry.file].name, variable_at(entry).name});
      for (; to < steps.size() && steps[to].entry.file == entry.file; ++to)
        rule.envelope.push_back(bounds_at(moved, limits, to));
      // A few flips do not show which of the values are real, and which a fill value's.
      rule.keeps_default = !limits.empty() && source_ != Runs::drafted &&
                           is_single(steps[from].extent) && !files_[entry.file].is_text &&
                           std::ranges::all_of(steps, &Step::only_flips);
      record_sharpest(rule.envelope, steps.subspan(from),
                      std::span(moved.resolutions).subspan(from),
                      from == 0 && steps.size() > 1 && !steps[0].is_moved());
      // A draft is a start for other references too.
      if (source_ != Runs::drafted) record_reference(rule.envelope, steps.subspan(from));
      learnt.steps.insert(learnt.steps.end(), rule.envelope.begin(), rule.envelope.end());
      if (to - from == 1 && steps.size() > 1) learnt.steps.back().at = rule.file;
    }
    result_.variables.push_back(std::move(learnt));
  }

  static bool is_single(const Extent& extent) {
    return extent.dtype == DType::f32 && extent.step == 0;
  }

  // A program that computes in f64 and stores f32 moves no stored value by more than its last bits.
  bool stores_less_than_it_computes() const {
    return std::ranges::all_of(moved_, [](const MovedVariable& variable) {
      for (std::size_t i = 0; i < variable.steps.size(); ++i) {
        const Step& step = variable.steps[i];
        if (is_single(step.extent) && step.greatest() > variable.resolutions[i].greatest / 4)
          return false;
      }
      return true;
    });
  }

  // In such a program, what did not move is held to its last bits too. False if it is no such
  // array.
  bool tighten(const FileSeries& series) {
    const VariableResult& first = variable_at(series.front());
    if (!is_single(first.extent) || (first.slices && !first.slices->labels.empty()) ||
        first.judgement.statistics.compared < kFewValues)
      return false;
    for (const SeriesEntry& entry : series) {
      const VariableResult& variable = variable_at(entry);
      const Statistics& numbers = variable.judgement.statistics;
      const Step whole{entry, "", variable.extent, numbers.compared, rms_sum_of(numbers), {{}}};
      const Resolution resolution = resolutions_of({&whole, 1}).front();
      Bounds bounds = bounds_of(whole, resolution, {});
      if (resolution.magnitude > 0) bounds.catches = least_change_caught(bounds, whole, resolution);
      result_.learnt.rules.push_back({files_[entry.file].name, variable.name, {bounds}, true});
    }
    result_.variables.push_back(
        {series_text(files_, series), result_.learnt.rules.back().envelope});
    return true;
  }

  void check_members() {
    const bool is_generated = source_ == Runs::generated;
    std::vector<std::string>& doubts = is_generated ? result_.errors : result_.warnings;
    std::vector<std::string> offset;
    for (const MovedVariable& variable : moved_) {
      if (shares_offset(variable, is_generated ? 1 : 64)) offset.push_back(variable.name);
    }
    if (!offset.empty()) {
      doubts.push_back(
          is_generated
              ? fmt::format("the plain run does not match the reference: all runs differ from it "
                            "alike in {}; make the reference with this very command",
                            list_text(offset, 5))
              : fmt::format("the trusted runs all differ from the reference alike in {}; that is "
                            "an offset and not noise, and the limits allow for it, so check that "
                            "the reference is of the same program and input",
                            list_text(offset, 5)));
    }
    if (const auto far = result_.threshold == 0 ? far_member(moved_) : std::nullopt) {
      doubts.push_back(fmt::format(
          "{} is over 10,000 times as far from the reference as most, {}", members_[*far].path,
          is_generated ? "as if it had taken other steps; give runs of other builds instead"
                       : "and sets the limits alone; leave it out unless it is known to be good"));
    }
    if (result_.members > 0) return;
    doubts.emplace_back(
        is_generated
            ? "no run differs from the reference, so they show no noise; the program that computes "
              "may be static, or store fewer digits than it computes, and then --precision serves"
            : "no trusted run differs from the reference, so they show no noise; trust a build "
              "that rounds in another way, or let `repdiff calibrate --run` make such runs");
  }

  void check_worth() {
    constexpr double kBlunt = 1e-3;
    std::vector<std::string> untested;
    bool has_tested = false;
    bool has_tested_later = false;
    std::vector<std::pair<double, std::string>> blunt;
    for (const CalibratedVariable& learnt : result_.variables) {
      const std::span<const Bounds> steps = learnt.steps;
      if (!std::ranges::all_of(steps, &Bounds::tested)) untested.push_back(learnt.name);
      has_tested |= std::ranges::any_of(steps, &Bounds::tests_growth);
      has_tested_later |=
          std::ranges::any_of(steps.subspan(steps.size() > 1 ? 1 : 0), &Bounds::tests_growth);
      if (const double change = sharpest_of(steps).value_or(0); change > kBlunt)
        blunt.emplace_back(change, learnt.name);
    }
    if (!untested.empty() && !has_tested) {
      result_.errors.push_back(fmt::format(
          "nothing is still tested: the trusted runs differ in {} as much as unrelated ones would; "
          "write earlier steps and give --by to test each on its own, or --exclude what is no "
          "result",
          list_text(untested, 5)));
    } else if (!untested.empty() && !has_tested_later) {
      result_.warnings.emplace_back(
          "only the first step is still tested; if that is the initial state, the gate does not "
          "test the model, so write earlier steps");
    }
    if (blunt.empty()) return;
    std::ranges::stable_sort(blunt, std::greater(), [](const auto& own) { return own.first; });
    std::vector<std::string> texts;
    texts.reserve(blunt.size());
    for (const auto& [change, name] : blunt)
      texts.push_back(fmt::format("{}% in {}", number_text(100 * change, 3), name));
    result_.warnings.push_back("the noise is so large that a change of " + list_text(texts, 3) +
                               " could pass");
  }

  std::vector<Member> members_;
  std::span<const FileResult> files_;
  Runs source_;
  bool is_auto_;
  Calibration& result_;
  std::vector<MovedVariable> moved_;
  std::vector<MovedVariable> residuals_;
  std::vector<FileSeries> unmoved_;
  std::set<std::pair<std::size_t, std::string>> names_;
  bool has_warned_of_steps_ = false;
};

// A step that hangs on the last bit falls the other way in some runs of --run. If two are left
// besides the plain one, the others are dropped, with their defects.
void drop_strays(std::vector<Member>& members, std::vector<Defect>& defects,
                 std::vector<std::string>& warnings) {
  std::set<std::size_t, std::greater<>> strays;
  for (const Defect& defect : defects) {
    if (defect.verdict == Verdict::error) return;
    strays.insert(defect.member);
  }
  if (strays.empty() || members.size() < strays.size() + 3) return;
  warnings.push_back(fmt::format(
      "{} took other steps or wrote other things, and {} not counted; a good build may do so too, "
      "and will then fail. In {}: {}",
      count_text(strays.size(), "run"), strays.size() == 1 ? "is" : "are",
      members[defects.front().member].path, defects.front().reason));
  for (const std::size_t stray : strays)
    members.erase(members.begin() + static_cast<std::ptrdiff_t>(stray));
  defects.clear();
}

}  // namespace

Settings measuring(Settings settings) {
  settings.criteria.tolerance.atol = std::numeric_limits<double>::max();
  settings.wants_extents = settings.is_calibrating = true;
  return settings;
}

Calibration calibrate(RunResult run, Runs source) {
  if (!run.error.empty()) throw Error(run.error);
  Calibration result{.factor = source == Runs::generated ? kGeneratedNoiseFactor : kNoiseFactor};
  std::vector<Member> members = members_of(std::move(run.files), run.runs);
  result.learnt.exclusions = take_out_timings(members);
  std::vector<Defect> defects = defects_of(members);
  if (source == Runs::generated) drop_strays(members, defects, result.warnings);
  if (source == Runs::drafted) {
    for (const Defect& defect : defects) result.unexcused.push_back(defect.reason);
  } else if (!defects.empty()) {
    result.errors = defect_texts(defects, members);
    if (source == Runs::plain) {
      result.errors.emplace_back(
          "the plain run does not match the reference; make the reference with this very command");
    } else if (source == Runs::generated) {
      result.errors.emplace_back(
          "a run that takes other steps, or writes at other times or places, shows no noise; if "
          "other rounding does that to this program, trust other builds of it instead");
    }
    return result;
  }
  if (source == Runs::plain) return result;
  keep_common(members);
  // In an ensemble, a copy is a perturbation that failed. Among a few builds it is no news.
  const bool is_ensemble = members.size() >= kFewestMembers && source == Runs::given;
  // If the plain run differs too, copies of it are the clearest sign of another reference.
  const bool keeps_copies =
      source == Runs::drafted || (source == Runs::generated && !is_equal_to_reference(members[0]));
  if (!keeps_copies) {
    std::vector<std::string> copies = drop_copies(members);
    if (is_ensemble) result.warnings = std::move(copies);
  }
  Calibrator(std::move(members), source, run.tolerance.is_auto(), result).calibrate();
  return result;
}

std::string method_text(const Calibration& calibration) {
  const std::size_t members = calibration.members;
  if (calibration.threshold == 0) {
    return fmt::format(
        "Each limit is {}{} times the noise seen in {}, and no less than the last bits of the "
        "values. "
        "A rate of false alarms can be given for {} runs or more.",
        calibration.factor == kNoiseFactor ? "" : "up to ", calibration.factor,
        count_text(members, "distinct run"), kFewestMembers);
  }
  const double by_count = 1 / static_cast<double>(members + 1);
  std::string counted = fmt::format(
      "The threshold is {:.1f} spreads above the median member. If a good run is like one more "
      "member, {} support a false-alarm rate of 1 in {} for the whole gate.",
      calibration.threshold, count_text(members, "member"), count_text(members + 1));
  if (by_count <= kFalseAlarms) return counted;
  return fmt::format(
      "{} It is at most {}% if, besides, their worst scores have a tail no heavier than "
      "exponential; {} members would support that without this assumption.",
      counted, 100 * kFalseAlarms, std::lround(1 / kFalseAlarms) - 1);
}

std::vector<std::string> exclusion_texts(const Learnt& learnt, std::size_t at_most) {
  std::vector<std::string> texts;
  for (const LearntExclusions& own : learnt.exclusions) {
    std::string text = list_text(own.variables, at_most);
    if (!own.lines.empty())
      text += (text.empty() ? "lines that match " : "; and lines that match ") +
              list_text(own.lines, 3);
    texts.push_back(own.file.empty() ? text : own.file + ": " + text);
  }
  return texts;
}

}  // namespace repdiff
