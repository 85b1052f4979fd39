#include "report/margins.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/file_series.h"
#include "model/text.h"
#include "report/phrases.h"

namespace repdiff {
namespace {

EnvelopeCurve curve_of(const RunResult& run, const FileSeries& series) {
  EnvelopeCurve curve{series_text(run.files, series), "", {}, {}};
  if (run.runs.size() > 1)
    curve.name = run.runs[run.files[series.front().file].run].path + ": " + curve.name;
  for (const SeriesEntry& entry : series) {
    const FileResult& file = run.files[entry.file];
    const VariableResult& variable = file.variables[entry.variable];
    curve.variables.push_back(&variable);
    for (BoundCheck point : variable.bound_checks) {
      if (series.size() > 1) {
        curve.dimension = "file";
        point.bounds.at = file.name;
      } else if (variable.slices && is_by_slice(variable)) {
        curve.dimension = dimension_text(*variable.slices);
        point.bounds.at = slice_text(*variable.slices, point.slice);
      }
      curve.points.push_back(std::move(point));
    }
  }
  curve.margin = margin_of(curve.points);
  return curve;
}

double least_margin(const EnvelopeCurve& curve) { return curve.margin.factor.value_or(HUGE_VAL); }

std::string place_of(const EnvelopeCurve& curve, std::optional<std::size_t> index) {
  if (!index || curve.dimension.empty()) return {};
  return curve.dimension + " " + curve.points[*index].bounds.at;
}

std::vector<Bounds> steps_of(const EnvelopeCurve& curve) {
  std::vector<Bounds> steps(curve.points.size());
  std::ranges::transform(curve.points, steps.begin(), &BoundCheck::bounds);
  return steps;
}

std::vector<Cell> cells_of(const EnvelopeCurve& curve) {
  const Margin& margin = curve.margin;
  const double least = least_margin(curve);
  Cell status = {"inside", TextStyle::good};
  if (!margin.tightest) status = {"untested", TextStyle::faint};
  if (margin.first_outside) status = {"OUTSIDE", TextStyle::bad};
  return {status,
          {curve.name, margin.first_outside ? TextStyle::bold : TextStyle::plain},
          {margin.tightest ? factor_text(least) : ""},
          {std::isfinite(least) ? place_of(curve, margin.tightest) : ""},
          {place_of(curve, margin.first_outside)},
          {catches_text(steps_of(curve))},
          {untested_text(steps_of(curve)), TextStyle::faint}};
}

}  // namespace

bool is_by_slice(const VariableResult& variable) {
  return variable.slices &&
         (!variable.bound_checks.front().bounds.at.empty() || !variable.slices->labels.empty());
}

Margin margin_of(std::span<const BoundCheck> points) {
  Margin margin;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const BoundCheck& point = points[i];
    if (point.bounds.tested) ++margin.tested;
    if (point.is_outside() && !margin.first_outside) margin.first_outside = i;
    if ((point.bounds.tested || point.is_outside()) &&
        (!margin.factor || point.margin < margin.factor)) {
      margin.tightest = i;
      margin.factor = point.margin;
    }
  }
  return margin;
}

std::vector<EnvelopeCurve> envelope_curves(const RunResult& run) {
  if (run.policy.empty() && run.noise.empty()) return {};
  std::vector<EnvelopeCurve> curves;
  for (const FileSeries& series : file_series_of(run.files)) {
    if (EnvelopeCurve curve = curve_of(run, series); !curve.points.empty())
      curves.push_back(std::move(curve));
  }
  std::ranges::stable_sort(curves, {}, least_margin);
  return curves;
}

std::string factor_text(double margin) {
  if (std::isinf(margin)) return "inf";
  // The margin of a failure must not be rounded up to 1.
  return number_text(margin < 1 ? std::min(margin, 0.99) : margin, margin < 10 ? 2 : 3) + "x";
}

std::string untested_text(std::span<const Bounds> steps) {
  if (std::ranges::none_of(steps, &Bounds::tested)) return "all";
  std::vector<std::string> ranges;
  for (auto from = steps.begin();;) {
    from = std::ranges::find(from, steps.end(), false, &Bounds::tested);
    if (from == steps.end()) return list_text(ranges, 3);
    const auto to = std::ranges::find(from, steps.end(), true, &Bounds::tested);
    ranges.push_back(to - from == 1 ? from->at : from->at + " to " + (to - 1)->at);
    from = to;
  }
}

std::string catches_text(std::span<const Bounds> steps) {
  if (steps.front().is_residual) return "residual";
  const std::optional<double> change = sharpest_of(steps);
  return change ? limit_text(*change) : "";
}

std::string margin_text(const EnvelopeCurve& curve) {
  const Margin& margin = curve.margin;
  if (!margin.tightest) return "no longer tested";
  std::string text = "margin " + factor_text(least_margin(curve));
  if (curve.dimension.empty()) return text;
  text += " at " + place_of(curve, margin.tightest);
  if (margin.first_outside) text += "; first outside at " + place_of(curve, margin.first_outside);
  if (margin.tested < curve.points.size())
    text += "; no longer tested: " + untested_text(steps_of(curve));
  return text;
}

void write_margins(Page& page, const RunResult& run) {
  constexpr std::size_t kMostMargins = 20;
  const std::vector<EnvelopeCurve> curves = envelope_curves(run);
  if (curves.empty()) return;
  std::vector<std::vector<Cell>> rows;
  std::vector<std::string> untested;
  for (const EnvelopeCurve& curve : curves) {
    if (page.style().verbose || rows.size() < kMostMargins) {
      rows.push_back(cells_of(curve));
    } else if (curve.margin.tested == 0) {
      untested.push_back(curve.name);
    }
  }
  const std::size_t hidden = curves.size() - rows.size();
  page.gap();
  page.table({{"envelope"},
              {.title = "variable", .may_overflow = true},
              {"margin", true},
              {.title = "at", .drop_order = 1},
              {"first outside"},
              {.title = "catches", .right_aligned = true, .drop_order = 2},
              {"no longer tested"}},
             std::move(rows));
  page.paragraph({}, {"margin: how many times greater the differences could be", TextStyle::faint});
  page.paragraph({}, {std::string(kCatchesLegend) +
                          (hidden > 0 ? fmt::format("; -v lists {} more", count_text(hidden)) : ""),
                      TextStyle::faint});
  if (!untested.empty()) {
    page.paragraph({count_text(untested.size()) + " no longer tested: ", TextStyle::faint},
                   {list_text(untested, 5)});
  }
  page.gap();
}

}  // namespace repdiff
