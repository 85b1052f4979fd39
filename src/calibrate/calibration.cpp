#include "calibrate/calibration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "calibrate/band.h"
#include "calibrate/limits.h"
#include "calibrate/members.h"
#include "model/error.h"
#include "model/text.h"

namespace repdiff {
namespace {

// A variable that some member moves.
struct MovedVariable {
  std::vector<Step> steps;
  std::vector<Resolution> resolutions;
};

std::vector<Member> members_of(const RunResult& run) {
  std::vector<Member> members;
  for (auto from = run.files.begin(); from != run.files.end();) {
    const auto to = std::find_if(from, run.files.end(),
                                 [&](const FileResult& file) { return file.run != from->run; });
    members.emplace_back(from, to);
    from = to;
  }
  return members;
}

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

class Calibrator {
 public:
  Calibrator(const RunResult& run, std::vector<Member> members)
      : run_(run), members_(std::move(members)), files_(members_.front()) {}

  Calibration calibrate() {
    for (const FileSeries& series : file_series_of(files_)) add(series);
    if (variables_.empty()) return {.errors = {"no member moves anything but coordinates"}};
    if (const auto outliers = find_outliers(tracks_, members_.size()); !outliers.empty())
      return {.errors = outlier_texts(outliers)};

    const Band band = fit_band(tracks_, std::vector(members_.size(), true));
    result_.members = members_.size();
    result_.threshold = band.threshold;
    for (std::size_t i = 0; i < variables_.size(); ++i)
      learn(variables_[i], band.limits[kMeasures * i], band.limits[kMeasures * i + 1]);
    const auto is_tested = [](const CalibratedVariable& learnt) {
      return std::ranges::any_of(learnt.steps, &Bounds::tests_growth);
    };
    if (std::ranges::none_of(result_.variables, is_tested)) {
      return {
          .errors = {
              "nothing is still tested: wherever the members differ, their spread has grown to the "
              "size of the field; write earlier steps, and give --by to test each on its own"}};
    }
    const auto is_tested_later = [](const CalibratedVariable& learnt) {
      const std::span<const Bounds> steps = learnt.steps;
      return std::ranges::any_of(steps.subspan(steps.size() > 1 ? 1 : 0), &Bounds::tested);
    };
    if (std::ranges::none_of(result_.variables, is_tested_later)) {
      result_.warnings.emplace_back(
          "only the first step is still tested; if that is the initial state, the gate does not "
          "test the model, so write earlier steps");
    }
    return std::move(result_);
  }

 private:
  const VariableResult& variable_at(const SeriesEntry& entry) const {
    return files_[entry.file].variables[entry.variable];
  }

  std::string name_at(const SeriesEntry& entry) const { return series_text(files_, {entry}); }

  void add(const FileSeries& series) {
    std::vector<Step> steps = steps_of(series, members_);
    if (std::ranges::none_of(steps, &Step::is_moved) ||
        steps.front().extent.role == Role::coordinate) {
      result_.unmoved.push_back(series_text(files_, series));
      return;
    }
    for (const SeriesEntry& entry : series) check_names(entry);
    std::vector<Resolution> resolutions = resolutions_of(steps);
    for (Track& track : tracks_of(steps, resolutions)) tracks_.push_back(std::move(track));
    variables_.push_back({std::move(steps), std::move(resolutions)});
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
      if (lower_case(dimension) != "time" || variable.shape[axis] < 2 || !result_.warnings.empty())
        continue;
      result_.warnings.push_back(
          fmt::format("{} has one limit for all its steps, so the spread of the last excuses a bug "
                      "in the first; give --by {}",
                      name_at(entry), dimension));
    }
  }

  std::vector<std::string> outlier_texts(const std::vector<Outlier>& outliers) const {
    std::vector<std::string> errors;
    for (const Outlier& outlier : outliers) {
      const Step& step = variables_[outlier.track / kMeasures].steps[outlier.step];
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
          run_.runs[members_[outlier.member].front().run].path, name_at(step.entry),
          slices ? fmt::format(" at {} {}", slices->dimension, step.at) : "",
          by_greatest ? "greatest difference" : "rel-diff", number_text(own, 2),
          number_text(all[(all.size() - 1) / 2], 2)));
    }
    return errors;
  }

  void learn(const MovedVariable& moved, const std::vector<double>& greatest,
             const std::vector<double>& rel_diff) {
    const std::span<const Step> steps = moved.steps;
    CalibratedVariable learnt;
    FileSeries series;
    for (std::size_t from = 0, to = 0; from < steps.size(); from = to) {
      const SeriesEntry& entry = series.emplace_back(steps[from].entry);
      PolicyRule& rule = result_.rules.emplace_back();
      const std::string& file = files_[entry.file].name;
      if (!file.empty()) rule.files = {file};
      rule.variables = {variable_at(entry).name};
      for (; to < steps.size() && steps[to].entry.file == entry.file; ++to) {
        rule.envelope.push_back(
            bounds_of(steps[to], moved.resolutions[to], greatest[to], rel_diff[to]));
        learnt.steps.push_back(rule.envelope.back());
      }
      if (to - from == 1 && steps.size() > 1) learnt.steps.back().at = file;
      record_reference(rule.envelope, steps.subspan(from));
    }
    learnt.name = series_text(files_, series);
    result_.variables.push_back(std::move(learnt));
  }

  const RunResult& run_;
  std::vector<Member> members_;
  Member files_;
  std::vector<MovedVariable> variables_;
  // kMeasures for each of variables_.
  std::vector<Track> tracks_;
  std::set<std::pair<std::size_t, std::string>> names_;
  Calibration result_;
};

}  // namespace

std::string too_few_text(std::size_t members) {
  return fmt::format(
      "too few members: {} besides the reference; at least {} are needed, as in `repdiff calibrate "
      "REF MEMBER... -o POLICY.toml`",
      members, kFewestMembers);
}

Settings measuring(Settings settings) {
  settings.criteria.tolerance.atol = std::numeric_limits<double>::max();
  settings.wants_extents = true;
  return settings;
}

Calibration calibrate(const RunResult& run) {
  if (!run.error.empty()) throw Error(run.error);
  std::vector<Member> members = members_of(run);
  if (auto errors = unfit_members(members, run.runs); !errors.empty())
    return {.errors = std::move(errors)};
  std::vector<std::string> copies = drop_copies(members, run.runs);
  if (members.size() < kFewestMembers) {
    copies.push_back(too_few_text(members.size()));
    return {.errors = std::move(copies)};
  }
  Calibration calibration = Calibrator(run, std::move(members)).calibrate();
  calibration.warnings.insert(calibration.warnings.begin(), copies.begin(), copies.end());
  return calibration;
}

std::string rate_text(std::size_t members) {
  const double by_count = 1 / static_cast<double>(members + 1);
  std::string counted = fmt::format(
      "If a good run is like one more member, {} support a false-alarm rate of 1 in {} for the "
      "whole gate.",
      count_text(members, "member"), count_text(members + 1));
  if (by_count <= kFalseAlarms) return counted;
  return fmt::format(
      "{} It is at most {}% if, besides, their worst scores have a tail no heavier than "
      "exponential; {} members would support that without this assumption.",
      counted, 100 * kFalseAlarms, std::lround(1 / kFalseAlarms) - 1);
}

}  // namespace repdiff
