// Which variables take part, and in what order they are listed.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/dataset.h"
#include "model/text.h"

namespace repdiff {

// `*` also matches `/`. A pattern without wildcards also matches all that lies below it: a group's
// variables, or a GRIB parameter's fields.
bool glob_matches(const std::string& pattern, const std::string& name);

// By its name, that of what it belongs to, or its name in the piece that it comes from.
bool glob_matches(const std::string& pattern, const Variable& variable);

template <class Named>
bool any_matches(const std::vector<std::string>& patterns, const Named& named) {
  return std::ranges::any_of(
      patterns, [&](const std::string& pattern) { return glob_matches(pattern, named); });
}

// Whether a pattern matches, and spells out the attribute's own name, as '*@units' does and '*@*'
// does not.
bool any_names(const std::vector<std::string>& patterns, const std::string& attribute);

// " --exclude 't@units'"
std::string exclusion_options(const std::vector<std::string>& names);
// "; if that is harmless, add --exclude 't@units'"
std::string exclusion_hint(const std::vector<std::string>& names);

// Like glob_matches, but takes aliases and dotted children too. It is not for --exclude, where too
// much is unsafe.
bool only_matches(const std::string& pattern, const Variable& variable);

struct Selection {
  std::vector<std::string> only;
  std::vector<std::string> exclude;

  bool includes(const Variable& variable) const;
};

// For comparing two datasets other than A and B. Two unnamed arrays were selected, if at all, under
// a third dataset's name for them.
inline Selection selection_between(const Dataset& x, const Dataset& y, const Selection& selection) {
  return x.is_unnamed && y.is_unnamed ? Selection() : selection;
}

// The pattern that matches this name, whatever is in it.
std::string literal_pattern(std::string_view name);

// Takes out the items that are `chosen`, and lists them in a note: "2 files only in B, as allowed:
// ...". Returns their number.
template <class Item, class Chosen, class NameOf>
std::size_t take_out(std::vector<Item>& items, Chosen chosen, NameOf name_of, std::string_view noun,
                     std::string_view what, std::vector<std::string>& notes) {
  std::vector<std::string> names;
  std::erase_if(items, [&](const Item& item) {
    const bool taken_out = chosen(item);
    if (taken_out) names.push_back(std::invoke(name_of, item));
    return taken_out;
  });
  if (!names.empty())
    notes.push_back(count_text(names.size(), noun) + " " + std::string(what) + ": " +
                    list_text(names, 10));
  return names.size();
}

// "layer2" comes before "layer10".
bool natural_less(std::string_view a, std::string_view b);

}  // namespace repdiff
