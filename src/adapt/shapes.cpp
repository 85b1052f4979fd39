#include <optional>

#include "adapt/adapters.h"
#include "adapt/match.h"

namespace repdiff {
namespace {

// The shape of the variable that an unnamed array pairs with, if that is clear.
std::optional<Shape> shape_for_unnamed(const DatasetPtr& dataset, const Selection& selection) {
  if (!dataset || dataset->is_untyped()) return std::nullopt;
  const auto chosen =
      candidates_for_unnamed(*dataset, dataset->is_unnamed ? Selection() : selection);
  if (chosen.size() != 1 || !chosen.front()->error.empty()) return std::nullopt;
  return chosen.front()->shape;
}

std::optional<Shape> stated_shape(const DatasetPtr& dataset, const Selection& selection) {
  return dataset && dataset->reshape ? std::nullopt : shape_for_unnamed(dataset, selection);
}

// Does nothing unless the array lacks a shape, and has as many values.
void offer_shape(DatasetPtr& dataset, const Shape& shape) {
  const Shape& flat = dataset->variables.front().shape;
  if (!dataset->reshape || shape == flat || element_count(shape) != element_count(flat)) return;
  replace(dataset,
          [&](Dataset& own) { own.variables = {std::exchange(own.reshape, nullptr)(shape)}; });
}

}  // namespace

void infer_shapes(Pair& pair, const Settings& settings) {
  if (pair.a->reshape) {
    std::optional<Shape> shape = stated_shape(pair.b, settings.selection);
    if (!shape) shape = stated_shape(pair.truth, settings.selection);
    if (shape) offer_shape(pair.a, *shape);
    if (shape && settings.broadcast && shape->size() > 1)
      offer_shape(pair.a, {shape->begin() + 1, shape->end()});
  }
  for (DatasetPtr* other : {&pair.b, &pair.truth}) {
    if (!*other || !(*other)->reshape) continue;
    std::optional<Shape> shape = shape_for_unnamed(pair.a, settings.selection);
    if (!shape) return;
    const std::uint64_t count = element_count((*other)->variables.front().shape);
    if (const std::uint64_t each = element_count(*shape);
        settings.broadcast && each > 0 && count > each) {
      if (*shape == Shape{1}) shape->clear();
      shape->insert(shape->begin(), count / each);
    }
    offer_shape(*other, *shape);
  }
}

}  // namespace repdiff
