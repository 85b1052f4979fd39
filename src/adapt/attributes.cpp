#include "adapt/attributes.h"

#include <map>

#include "dataset/metadata.h"
#include "dataset/spelling.h"
#include "formats/io/memory_variable.h"

namespace repdiff {
namespace {

void add_variable(const TextAttribute* attribute, std::vector<Variable>& variables) {
  if (attribute == nullptr) return;
  Variable& added = variables.emplace_back(texts_in_memory(attribute->name, {}, {attribute->text}));
  added.owner = attribute->owner;
  added.is_attribute = true;
}

}  // namespace

ChosenAttributes choose_attributes(const Dataset& a, const Dataset& b, const Scope& scope) {
  std::map<std::string_view, std::pair<const TextAttribute*, const TextAttribute*>> pairs;
  for (const TextAttribute& attribute : a.attributes) pairs[attribute.name].first = &attribute;
  for (const TextAttribute& attribute : b.attributes) pairs[attribute.name].second = &attribute;
  ChosenAttributes chosen;
  Properties noted_in_a;
  Properties noted_in_b;
  for (const auto& [name, pair] : pairs) {
    const auto [x, y] = pair;
    const bool same = x && y && same_attribute(name.substr(name.rfind('@') + 1), x->text, y->text);
    const bool counts = ((x && !x->is_provenance) || (y && !y->is_provenance)) &&
                        ((x && y) || !(x ? x : y)->is_optional);
    if ((counts && !same) || scope.names(x ? *x : *y)) {
      add_variable(x, chosen.a);
      add_variable(same ? x : y, chosen.b);
    } else if (!same) {
      if (x) noted_in_a.push_back({x->name, x->text});
      if (y) noted_in_b.push_back({y->name, y->text});
    }
  }
  chosen.notes = provenance_notes(noted_in_a, noted_in_b);
  return chosen;
}

}  // namespace repdiff
