#include "report/error_entry.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/dtype.h"
#include "model/text.h"
#include "report/entries.h"
#include "report/phrases.h"

namespace repdiff {
namespace {

// In good runs of real networks, no layer's rel-diff was over 4 times the greatest before it.
constexpr double kLeastJump = 6;
// Where each layer's own noise is known, and so does not vary from one to the next.
constexpr double kLeastMeasuredJump = 3;

// What rounding a layer's values once may do. Nothing for integers.
double unit_roundoff(const VariableResult& layer) {
  double roundoff = 0;
  for (const DType type : {layer.dtype.value_or(DType::f64), layer.dtype_b.value_or(DType::f64),
                           layer.extent.arithmetic}) {
    if (is_float(type)) roundoff = std::max(roundoff, std::ldexp(0.5, -mantissa_bits(type)));
  }
  return roundoff;
}

double error_of(const VariableResult& layer) {
  if (!has_rel_diff(layer)) return layer.judgement.passed() ? 0 : HUGE_VAL;
  const Statistics& numbers = layer.judgement.statistics;
  return numbers.mismatched > 0 || std::isnan(numbers.rel_diff) ? HUGE_VAL : numbers.rel_diff;
}

// The rel-diff of a good run at this layer, from trusted runs or the true values; else 0.
double noise_of(const VariableResult& layer) {
  if (layer.truth) return std::min(layer.truth->a.rel_diff, layer.truth->b.rel_diff);
  double noise = 0;
  for (const BoundCheck& check : layer.bound_checks)
    noise = std::max(noise, check.bounds.members ? check.bounds.members->greatest : 0);
  return noise;
}

}  // namespace

std::vector<const VariableResult*> ordered_layers(const FileResult& file) {
  std::vector<const VariableResult*> layers;
  for (const VariableResult& variable : file.variables) {
    if (variable.is_ordered && variable.presence == Presence::both &&
        variable.dtype != DType::text && variable.judgement.verdict != Verdict::error)
      layers.push_back(&variable);
  }
  return layers.size() > 1 ? layers : std::vector<const VariableResult*>();
}

std::vector<Jump> jumps_in(const FileResult& file) {
  std::vector<Jump> jumps;
  double greatest = 0;
  // The same as a multiple of each layer's noise.
  double greatest_share = 1;
  for (const VariableResult* layer : ordered_layers(file)) {
    const double error = error_of(*layer);
    const double least = unit_roundoff(*layer);
    const double factor = error / std::max(greatest, least);
    const double share = error / std::max(noise_of(*layer), least);
    const bool is_measured = noise_of(*layer) > 0;
    if (factor > kLeastJump && (!is_measured || share > kLeastMeasuredJump)) {
      jumps.push_back({layer, factor});
    } else if (is_measured && !layer->judgement.passed() &&
               share > kLeastMeasuredJump * greatest_share) {
      jumps.push_back({layer, share / greatest_share});
    }
    greatest = std::max(greatest, error);
    greatest_share = std::max(greatest_share, share);
  }
  return jumps;
}

std::optional<Jump> error_entry(const FileResult& file) {
  const auto fails = [](const VariableResult* layer) { return !layer->judgement.passed(); };
  const std::vector<const VariableResult*> layers = ordered_layers(file);
  if (std::ranges::none_of(layers, fails)) return std::nullopt;
  std::optional<Jump> entry;
  for (const Jump& jump : jumps_in(file)) {
    // Nothing shows how much noise the first layer was given.
    if (jump.layer == layers.front() && !fails(jump.layer)) continue;
    if (!entry || jump.factor > entry->factor) entry = jump;
    if (fails(jump.layer)) break;
  }
  // It may have come from a layer that was left out.
  if (entry && entry->layer == layers.front() && file.left_out.variables > 0) return std::nullopt;
  return entry;
}

std::string entry_text(const Jump& jump) {
  std::string text = "error enters at " + jump.layer->name;
  if (std::isinf(jump.factor)) return text;
  return fmt::format(
      "{}: rel-diff {}, {} times the noise before it", text, scientific(error_of(*jump.layer)),
      jump.factor < 1e6 ? count_text(std::llround(jump.factor)) : number_text(jump.factor, 2));
}

Slices slices_of_layers(const FileResult& file) {
  Slices slices{"layer", {}, {}, {}, {}};
  const std::optional<Jump> entry = error_entry(file);
  for (const VariableResult* layer : ordered_layers(file)) {
    if (entry && entry->layer == layer) slices.first_failing = slices.all.size();
    Slice& slice = slices.all.emplace_back();
    slice.differing = layer->judgement.statistics.differing;
    slice.failing = layer->judgement.passed() ? 0 : 1;
    if (std::isinf(error_of(*layer))) {
      slice.mismatched = 1;
    } else {
      slice.rel_diff = error_of(*layer);
    }
    slices.labels.push_back(layer->name);
  }
  return slices;
}

}  // namespace repdiff
