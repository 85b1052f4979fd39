// Decides what is compared: which variables and attributes, or else the bytes.
#include <algorithm>
#include <map>

#include "adapt/adapters.h"
#include "adapt/match.h"
#include "adapt/renaming_hint.h"
#include "dataset/metadata.h"
#include "dataset/spelling.h"
#include "formats/input.h"
#include "formats/io/memory_variable.h"

namespace repdiff {
namespace {

struct ChosenAttributes {
  // Of A and of B, as variables.
  std::array<std::vector<const Variable*>, 2> variables;
  // On the provenance that differs.
  std::vector<std::string> notes;
};

// The text attributes that differ and are no provenance, and those that the user names.
ChosenAttributes choose_attributes(Pair& pair, const Scope& scope) {
  // A raw array has no attributes, so it does not lack those of the other side.
  const auto has_no_metadata = [](const Dataset& own) {
    return own.is_unnamed && own.attributes.empty();
  };
  if (has_no_metadata(*pair.a) || has_no_metadata(*pair.b)) return {};
  std::map<std::string_view, std::pair<const TextAttribute*, const TextAttribute*>> by_name;
  for (const TextAttribute& attribute : pair.a->attributes)
    by_name[attribute.name].first = &attribute;
  for (const TextAttribute& attribute : pair.b->attributes)
    by_name[attribute.name].second = &attribute;
  ChosenAttributes chosen;
  std::array<Properties, 2> noted;
  const auto add = [&](std::size_t side, const TextAttribute* attribute, bool is_compared) {
    if (attribute == nullptr) return;
    if (!is_compared) return noted.at(side).push_back({attribute->name, attribute->text});
    Variable variable = texts_in_memory(attribute->name, {}, {attribute->text});
    variable.owner = attribute->owner;
    variable.origin = attribute->origin;
    variable.is_attribute = true;
    chosen.variables.at(side).push_back(pair.keep(std::move(variable)));
  };
  for (const auto& [name, sides] : by_name) {
    const auto [x, y] = sides;
    const bool same = x && y && same_attribute(name.substr(name.rfind('@') + 1), x->text, y->text);
    const bool counts = ((x && !x->is_provenance) || (y && !y->is_provenance)) &&
                        ((x && y) || !(x ? x : y)->is_optional);
    const bool is_compared = (counts && !same) || scope.names(x ? *x : *y);
    if (same && !is_compared) continue;
    add(0, x, is_compared);
    add(1, same ? x : y, is_compared);
  }
  chosen.notes = provenance_notes(noted[0], noted[1]);
  return chosen;
}

void note_usage(const Pair& pair, const ChosenAttributes& attributes, const Scope& scope) {
  // An unnamed array goes by the other side's name.
  if (!pair.a->is_unnamed || pair.b->is_unnamed) scope.usage.note_variables(pair.a->variables);
  if (!pair.b->is_unnamed) scope.usage.note_variables(pair.b->variables);
  for (const auto& side : attributes.variables) {
    for (const Variable* attribute : side) scope.usage.note_variables({attribute, 1});
  }
  if (scope.in_directory) return;
  scope.usage.check_only();
  scope.usage.check_reading();
}

// Takes out the variables that one side may lack, and leaves a note of them.
void allow_absent(Pair& pair, const Scope& scope, const Variable* Match::*side,
                  bool Criteria::*allowed, std::string_view where) {
  take_out(
      pair.matches,
      [&](const Match& match) {
        return match.*side == nullptr && scope.resolve(*match.named).criteria.*allowed;
      },
      [](const Match& match) { return match.named->name; }, "variable", where, pair.notes);
}

std::uint64_t count_unselected(const Dataset& own, const Dataset& other,
                               const Selection& selection) {
  if (own.is_unnamed) return 0;
  return std::ranges::count_if(own.variables, [&](const Variable& variable) {
    return !selection.includes(variable) && !(other.is_unnamed && variable.is_attribute);
  });
}

Error nothing_to_compare(const Dataset& a, const Dataset& b) {
  const std::string both = a.label + " and " + b.label;
  if (a.variables.empty() && b.variables.empty())
    return Error("nothing to compare: " + both + " hold no variables");
  if (a.variables.empty() || b.variables.empty())
    return Error("nothing to compare: " + (a.variables.empty() ? a : b).label +
                 " holds no variables");
  return Error("nothing to compare: no data variable of " + both +
               " is both selected and in both files");
}

// The names of the variables that this side lacks, except those that pair by key.
std::vector<std::string> names_lacking(const std::vector<Match>& matches,
                                       const Variable* Match::*side) {
  std::vector<std::string> names;
  for (const Match& match : matches) {
    if (match.*side == nullptr && match.named->key.empty() && !match.named->is_attribute)
      names.push_back(match.named->name);
  }
  return names;
}

void add_notes(Pair& pair, const std::vector<std::string>& on_provenance) {
  for (const std::string& note : pair.a->notes) pair.notes.push_back("A: " + note);
  for (const std::string& note : pair.b->notes) pair.notes.push_back("B: " + note);
  if (pair.a->is_unnamed || pair.b->is_unnamed) return;
  std::string hint =
      renaming_hint(names_lacking(pair.matches, &Match::b), names_lacking(pair.matches, &Match::a));
  if (!hint.empty()) pair.notes.push_back(std::move(hint));
  pair.notes.insert(pair.notes.end(), on_provenance.begin(), on_provenance.end());
}

// A file from which both sides take the values, as when a copy of a run still links to the files of
// the next. Empty if there is none.
std::string shared_source(const Pair& pair, const Variable& x, const Variable& y) {
  if ((x.sources.empty() && y.sources.empty()) || !pair.a->file || !pair.b->file) return {};
  const std::string a = pair.a->file->path();
  const std::string b = pair.b->file->path();
  if (a == b) return {};
  for (const auto& [own, other, path] : {std::tuple(&x, &y, &b), {&y, &x, &a}}) {
    for (const std::string& source : own->sources) {
      if ((source == *path || std::ranges::count(other->sources, source) > 0) &&
          !is_named_by_content(source))
        return source;
    }
  }
  return {};
}

}  // namespace

void fall_back_on_bytes(Pair& pair, const Scope& scope) {
  if (!pair.a->is_untyped() && !pair.b->is_untyped()) return;
  pair.untyped = pair.a->is_untyped() ? pair.a : pair.b;
  // Without a type, nothing can be checked for NaN.
  if (scope.settings.criteria.tolerance.fail_on_nan && !scope.in_directory)
    throw unknown_format(*pair.untyped);
  for (DatasetPtr* side : {&pair.a, &pair.b}) {
    const Dataset& own = **side;
    if (own.is_untyped()) continue;
    if (!own.file || (!own.is_unnamed && !own.open_lines)) throw unknown_format(*pair.untyped);
    *side = std::make_shared<const Dataset>(read_bytes(own.file));
  }
}

void select_matches(Pair& pair, const Scope& scope) {
  const Dataset& a = *pair.a;
  const Dataset& b = *pair.b;
  const Selection selection = scope.selection();
  const ChosenAttributes attributes = choose_attributes(pair, scope);
  note_usage(pair, attributes, scope);

  std::vector<Match>& matches = pair.matches =
      match_variables(a, b, selection, attributes.variables);
  const auto is_data = [](const Match& match) { return is_result(*match.named); };
  const std::size_t selected = matches.size();
  const bool had_data = std::ranges::any_of(matches, is_data);
  allow_absent(pair, scope, &Match::b, &Criteria::allow_missing, "missing from B, as allowed");
  allow_absent(pair, scope, &Match::a, &Criteria::allow_extra, "only in B, as allowed");
  pair.left_out = {std::max(count_unselected(a, b, selection), count_unselected(b, a, selection)) +
                       selected - matches.size(),
                   std::max(a.left_out.lines, b.left_out.lines),
                   std::max(a.left_out.bytes, b.left_out.bytes)};
  pair.is_left_out =
      scope.in_directory && selected == 0 && !a.variables.empty() && !b.variables.empty();
  if (pair.is_left_out) return;
  // Coordinates and attributes alone are no result.
  if (had_data ? std::ranges::none_of(matches, is_data) : matches.empty())
    throw nothing_to_compare(a, b);

  if (b.is_unnamed) check_words_beside_array(a, selection);
  if (a.is_unnamed) check_words_beside_array(b, selection);
  add_notes(pair, attributes.notes);
  for (Match& match : matches) {
    const std::string shared = match.is_paired() ? shared_source(pair, *match.a, *match.b) : "";
    if (shared.empty()) continue;
    match.error = "both files take it from " + shared + ", so it would meet only itself" +
                  exclusion_hint({match.named->name});
  }
}

}  // namespace repdiff
