#include "cli/calibrate.h"

#include <fmt/format.h>

#include <algorithm>

#include "calibrate/limits.h"
#include "cli/output_files.h"
#include "cli/process.h"
#include "driver/paths.h"
#include "model/text.h"
#include "policy/policy_file.h"
#include "report/margins.h"
#include "report/page.h"

namespace repdiff {
namespace {

// It names no paths, so that the same runs give the same policy in any directory.
std::string preface_of(const std::string& text) {
  Page page({.width = 96});
  page.paragraph({}, {text});
  return page.take();
}

std::vector<Cell> cells_of(const CalibratedVariable& learnt) {
  std::vector<const Bounds*> tested;
  for (const Bounds& bounds : learnt.steps) {
    if (bounds.tested) tested.push_back(&bounds);
  }
  const auto limits = [&](auto limit_of) -> std::string {
    if (tested.empty()) return {};
    const std::string first = limit_of(*tested.front());
    const std::string last = limit_of(*tested.back());
    return first == last ? first : first + " to " + last;
  };
  return {{learnt.name},
          {fmt::format("{} of {}", count_text(tested.size()), count_text(learnt.steps.size()))},
          {limits([](const Bounds& bounds) { return limit_text(bounds.atol); })},
          {limits([](const Bounds& bounds) {
            return bounds.norm_tol ? limit_text(*bounds.norm_tol) : "none";
          })},
          {catches_text(learnt.steps)},
          {untested_text(learnt.steps)}};
}

std::string summary_of(const Calibration& calibration, const std::string& path,
                       const Style& style) {
  const std::size_t most = style.verbose ? std::string::npos : 30;
  std::vector<std::vector<Cell>> rows;
  std::size_t steps = 0;
  std::size_t tested = 0;
  for (const CalibratedVariable& learnt : calibration.variables) {
    if (rows.size() < most) rows.push_back(cells_of(learnt));
    steps += learnt.steps.size();
    tested += std::ranges::count_if(learnt.steps, &Bounds::tested);
  }
  const std::size_t hidden = calibration.variables.size() - rows.size();
  Page page(style);
  page.table({{.title = "variable", .may_overflow = true},
              {"tested", true},
              {.title = "atol", .drop_order = 1},
              {.title = "norm-tol", .drop_order = 2},
              {"catches", true},
              {"no longer tested"}},
             std::move(rows));
  if (!calibration.variables.empty()) {
    page.paragraph({}, {std::string(kCatchesLegend) +
                            (hidden > 0 ? "; -v lists " + count_text(hidden) + " more" : ""),
                        TextStyle::faint});
  }
  page.gap();
  if (!calibration.unmoved.empty()) {
    page.paragraph({"keep the default rule: ", TextStyle::faint},
                   {list_text(calibration.unmoved, style.verbose ? most : 10)});
  }
  for (const std::string& text : exclusion_texts(calibration.learnt, style.verbose ? most : 10))
    page.paragraph({"left out as no result: ", TextStyle::faint}, {text});
  page.paragraph({}, {method_text(calibration)});
  page.gap();
  page.paragraph(
      {"calibrated: ", TextStyle::good},
      {fmt::format("{} tests {} of {}", path, count_text(tested), count_text(steps, "check"))});
  return page.take();
}

void refuse_on_errors(const Calibration& calibration, const std::string& path) {
  for (const std::string& error : calibration.errors) write_diagnostic(error);
  if (!calibration.errors.empty()) throw Error(path + " was not written");
}

}  // namespace

void write_calibration(const Arguments& arguments, RunResult run, Runs source, const Style& style) {
  const std::vector<std::string> on_reading = run.warnings;
  const Calibration calibration = calibrate(std::move(run), source);
  const std::string& path = arguments.policy_to_write;
  refuse_on_errors(calibration, path);
  const std::string preface =
      preface_of("Written by `repdiff calibrate`. " + method_text(calibration));
  write_atomically(path, learnt_policy(preface, calibration, arguments.settings, kLearnt));
  for (const std::vector<std::string>& warnings : {on_reading, calibration.warnings}) {
    for (const std::string& warning : warnings) write_diagnostic("warning: " + warning);
  }
  if (!arguments.quiet) write_output(summary_of(calibration, path, style));
}

void check_plain_run(const Arguments& arguments, RunResult run) {
  refuse_on_errors(calibrate(std::move(run), Runs::plain), arguments.policy_to_write);
}

void write_draft(const Arguments& arguments, const RunResult& run) {
  const std::string& path = arguments.policy_to_write;
  if (run.verdict == Verdict::error)
    throw Error(path + " was not written, since not everything could be compared");
  const std::string preface = preface_of(fmt::format(
      "A starting point, to be reviewed: each limit is {} times the difference seen, bugs "
      "included.",
      kNoiseFactor));
  write_atomically(
      path, learnt_policy(preface, calibrate(run, Runs::drafted), arguments.settings, kDrafted));
}

}  // namespace repdiff
