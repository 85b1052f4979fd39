// How far a run stayed inside a policy's envelope.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/result.h"
#include "report/page.h"

namespace repdiff {

// A summary of some bound checks, which it refers to by index.
struct Margin {
  // Among the checks that are still tested or are outside; nothing if there are none.
  std::optional<std::size_t> tightest;
  std::optional<double> factor;
  std::optional<std::size_t> first_outside;
  std::size_t tested = 0;
};

Margin margin_of(std::span<const BoundCheck> points);

// Whether the variable's bound checks are those of slices. It must have some.
bool is_by_slice(const VariableResult& variable);

// A variable's bound checks, through all the files that hold its steps.
struct EnvelopeCurve {
  std::string name;
  // "time" or "file"; empty for a single check.
  std::string dimension;
  std::vector<const VariableResult*> variables;
  // Each is named, in `bounds.at`, by its slice or its file.
  std::vector<BoundCheck> points;
  Margin margin{};
};

// The tightest first.
std::vector<EnvelopeCurve> envelope_curves(const RunResult& run);

// "3.2x", or "inf" where nothing differs.
std::string factor_text(double margin);

// "17 to 24, 27": the steps that are not tested. "all" or empty if that says it.
std::string untested_text(std::span<const Bounds> steps);

constexpr std::string_view kCatchesLegend =
    "catches: the least relative change of all values that fails";

// That change, or "residual" for a variable that has only a bound on its size.
std::string catches_text(std::span<const Bounds> steps);

// "margin 3.2x at time 4; no longer tested: 17 to 24"
std::string margin_text(const EnvelopeCurve& curve);

// A row for each curve, if there are any.
void write_margins(Page& page, const RunResult& run);

}  // namespace repdiff
