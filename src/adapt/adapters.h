// The adapters, in the order in which adapt() applies them. None changes a dataset or a variable:
// each points the pair at new ones. Each throws Error for a pair that cannot be compared.
#pragma once

#include <string>
#include <unordered_map>

#include "adapt/pair.h"
#include "options/scope.h"

namespace repdiff {

// Points `dataset` at a copy that `change` has worked on. An error names the dataset.
template <class Change>
void replace(DatasetPtr& dataset, Change change) {
  Dataset copy = *dataset;
  naming_file(dataset->label, [&] { change(copy); });
  dataset = std::make_shared<const Dataset>(std::move(copy));
}

// Beside a dataset of fields, splits arrays into planes.
void split_into_fields(Pair& pair, const Settings& settings);

// Beside a table, splits an unnamed matrix into columns.
void split_into_columns(Pair& pair, const Selection& selection);

// --rename. Attributes and members follow what they belong to, and no two may get one name.
void rename_variables(DatasetPtr& dataset, const std::vector<Renaming>& renamings);

// An array that has no shape takes that of the variable which it is compared with.
void infer_shapes(Pair& pair, const Settings& settings);

// For each of A's variables that has true values, those. Notes the others.
using TrueValues = std::unordered_map<const Variable*, const Variable*>;
TrueValues match_truth(Pair& pair, const Scope& scope);

// Where a side has no type, equal bytes are all that can be shown.
void fall_back_on_bytes(Pair& pair, const Scope& scope);

// Fills in the matches: the variables and text attributes that the options select.
void select_matches(Pair& pair, const Scope& scope);

// An array has no words, so text beside one must have no line of nothing else, such as "ERROR".
void check_words_beside_array(const Dataset& text, const Selection& selection);

// Puts B's times, and their bounds, in the units of A's. Those that cannot be converted, or whose
// units are excluded, stay as they are.
void align_epochs(Pair& pair, const Selection& selection);

// Gives each match its true values, which the adapters below line up with A's.
void attach_truth(Pair& pair, const TrueValues& truth);

// --slice, for one match. Returns how many values that leaves out.
std::uint64_t slice(Pair& pair, Match& match, const Scope& scope);

// --transpose, for one match: gives B's variable the axes of A's.
void transpose(Pair& pair, Match& match, const Settings& settings);

// --sort-by. Puts B's points in the order of A's.
void sort_by_keys(Pair& pair, const Scope& scope);

// --broadcast, and the hints for shapes that do not agree.
void broadcast(Pair& pair, const Settings& settings);

// --where.
void apply_mask(Pair& pair, const Scope& scope);

inline std::string_view offset_hint(const Settings& settings) {
  return settings.reading.raw.offset > 0 ? " (--offset applies to every raw file)" : "";
}

// Replaces true values that do not fit A's by a variable whose error says why.
void check_truth(Pair& pair, const Settings& settings);

// Fills in the series.
void group_into_series(Pair& pair, const Scope& scope);

// The variable that an option names, sliced and transposed like the rest, whether it is selected or
// not. A side that lacks it is null. It says where the other values lie, so if it is selected, no
// limit on values loosens it from now on.
Match auxiliary_variable(Pair& pair, const std::string& name, const Scope& scope);

}  // namespace repdiff
