#include "adapt/transpose.h"

#include <algorithm>

#include "adapt/adapters.h"
#include "array/transpose.h"

namespace repdiff {
namespace {

Axes long_axes(const LazyArray& array) {
  Axes axes;
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    if (array.shape[axis] != 1) axes.push_back(axis);
  }
  return axes;
}

std::string dimension_of(const LazyArray& array, std::size_t axis) {
  return array.dimensions.empty() ? "" : array.dimensions[axis];
}

const Variable* transposed_to(Pair& pair, const Variable* variable, const Variable& model) {
  if (variable->shape == model.shape && (variable->dimensions == model.dimensions ||
                                         variable->dimensions.empty() || model.dimensions.empty()))
    return variable;
  std::optional<LazyArray> view = transposed_like(*variable, model);
  return view ? pair.keep(variable->with(std::move(*view))) : variable;
}

}  // namespace

std::optional<LazyArray> transposed_like(const LazyArray& array, const LazyArray& model) {
  const Axes wanted = long_axes(model);
  Axes spare = long_axes(array);
  if (spare.size() != wanted.size()) return std::nullopt;
  // For each that is wanted, the array's own.
  Axes order(wanted.size());
  Axes unpaired;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::string name = dimension_of(model, wanted[i]);
    const auto own =
        std::ranges::find(spare, name, [&](std::size_t axis) { return dimension_of(array, axis); });
    if (name.empty() || own == spare.end()) {
      unpaired.push_back(i);
    } else {
      order[i] = *own;
      spare.erase(own);
    }
  }
  const auto lengths_agree = [&] {
    for (std::size_t n = 0; n < spare.size(); ++n) order[unpaired[n]] = spare[n];
    return std::ranges::equal(order, wanted, [&](std::size_t own, std::size_t axis) {
      return array.shape[own] == model.shape[axis];
    });
  };
  bool fits = lengths_agree();
  for (int turn = 0; turn < 2 && !fits; ++turn) {
    std::ranges::reverse(spare);
    fits = lengths_agree();
  }
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    if (array.shape[axis] == 1) order.push_back(axis);
  }
  LazyArray view = transposed(array, order);
  if (!fits) return view;
  view = with_unit_axes(view, model.shape);
  // Its own names stay, since another dimension of the same length is still a difference.
  view.dimensions.assign(array.dimensions.empty() ? 0 : model.shape.size(), "");
  for (std::size_t i = 0; i < wanted.size() && !view.dimensions.empty(); ++i)
    view.dimensions[wanted[i]] = array.dimensions[order[i]];
  return view;
}

void transpose(Pair& pair, Match& match, const Settings& settings) {
  if (!settings.transpose || !match.is_readable()) return;
  Variable model = *match.a;
  if (settings.broadcast && match.b->shape.size() == model.shape.size() + 1) {
    model.shape.insert(model.shape.begin(), match.b->shape.front());
    if (!model.dimensions.empty())
      model.dimensions.insert(model.dimensions.begin(), dimension_of(*match.b, 0));
  }
  match.b = transposed_to(pair, match.b, model);
  if (match.has_truth()) match.truth = transposed_to(pair, match.truth, *match.a);
}

}  // namespace repdiff
