#include "adapt/adapters.h"
#include "adapt/fields/split.h"

namespace repdiff {
namespace {

bool has_fields(const DatasetPtr& dataset) { return dataset && holds_fields(*dataset); }

bool has_named_arrays(const DatasetPtr& dataset) {
  return dataset && !dataset->is_unnamed && !holds_fields(*dataset) && !dataset->is_textual();
}

// Returns the fields, with the names and attributes that they take from the arrays.
DatasetPtr split_like(DatasetPtr& arrays, Dataset fields, const Settings& settings) {
  replace(arrays, [&](Dataset& own) { cut_into_planes(own, fields, settings); });
  return std::make_shared<const Dataset>(std::move(fields));
}

}  // namespace

void split_into_fields(Pair& pair, const Settings& settings) {
  DatasetPtr& fields = has_fields(pair.a) ? pair.a : pair.b;
  DatasetPtr& arrays = has_fields(pair.a) ? pair.b : pair.a;
  if (!has_fields(fields)) {
    if (has_named_arrays(pair.a) && has_fields(pair.truth))
      replace(pair.truth, [&](Dataset& own) { join_into_arrays(own, *pair.a, settings); });
    return;
  }
  // What the truth lacks or spells otherwise must leave no mark on the fields.
  if (has_named_arrays(pair.truth) && (has_fields(pair.a) || has_named_arrays(pair.a)))
    split_like(pair.truth, *fields, settings);
  if (has_named_arrays(arrays)) fields = split_like(arrays, *fields, settings);
}

}  // namespace repdiff
