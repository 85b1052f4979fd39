// The adapters, in the order in which adapt() applies them. None changes a dataset or a variable:
// each points the pair at new ones. Each throws Error for a pair that cannot be compared.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "adapt/pair.h"
#include "options/scope.h"

namespace repdiff {

// Unlike attributes, coordinates and definitions, which say where the results lie and what they
// are.
inline bool is_result(const Variable& variable) {
  return !variable.is_attribute && variable.role != Role::coordinate &&
         variable.role != Role::definition;
}

// Points `dataset` at a copy that `change` has worked on. An error names the dataset.
template <class Change>
void replace(DatasetPtr& dataset, Change change) {
  Dataset copy = *dataset;
  naming_file(dataset->label, [&] { change(copy); });
  dataset = std::make_shared<const Dataset>(std::move(copy));
}

// Beside a fingerprint, takes from the other side what that has not kept, and refuses the options
// that need the values.
void line_up_with_fingerprint(Pair& pair, const Scope& scope);

// Beside a dataset of fields, splits arrays into planes.
void split_into_fields(Pair& pair, const Settings& settings);

// Beside a table, splits an unnamed matrix into columns.
void split_into_columns(Pair& pair, const Selection& selection);

// --rename. Attributes and members follow what they belong to, and no two may get one name.
void rename_variables(DatasetPtr& dataset, const std::vector<Renaming>& renamings);

// An array that has no shape takes that of the variable which it is compared with.
void infer_shapes(Pair& pair, const Settings& settings);

// Maps A's variables to their true values, and notes those that have none.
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

// Puts the matches in the order of computation: that of --order, else A's, else B's if B is the
// only run.
void put_in_order(Pair& pair, const Settings& settings, bool is_only_run);

// Fills in the series.
void group_into_series(Pair& pair, const Scope& scope);

// The pieces of A that are compared and have a key or mask of this name. A file without pieces is
// the one piece "".
std::vector<std::string> pieces_with(const Pair& pair, const std::string& name);

// The piece's key or mask that an option names, sliced and transposed like the rest. A side that
// lacks it is null. It says where the other values lie, so no limit on values loosens it from now
// on, and if it is `required` it is compared even though it was not selected.
Match auxiliary_variable(Pair& pair, const std::string& name, const std::string& piece,
                         const Scope& scope, bool required);

// Whether a variable lies beside a key or mask: in its table, on its kind of line, in its compound
// type, in its piece, or in or below its group.
bool lies_beside(const Variable& auxiliary, const Variable& variable);

}  // namespace repdiff
