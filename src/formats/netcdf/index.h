// A listed file's variables and attributes, by name.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "dataset/fields.h"
#include "formats/hdf5/object.h"

namespace repdiff {

class Conventions::Index {
 public:
  explicit Index(const Dataset& dataset) {
    for (const Variable& variable : dataset.variables) variables_[variable.name] = &variable;
    for (const TextAttribute& each : dataset.attributes) texts_[each.name] = each.text;
  }

  // A text attribute; empty if there is none.
  std::string text(const Variable& owner, const std::string& name) const {
    const auto found = texts_.find(owner.name + "@" + name);
    return found == texts_.end() ? owner.attribute(name) : std::string(found->second);
  }

  // A numeric attribute; null if there is none.
  const Variable* attribute(const Variable& owner, const std::string& name) const {
    return at(owner.name + "@" + name);
  }

  // Looks in the group of `from`, and then in those above it.
  const Variable* find(const Variable& from, const std::string& name) const {
    if (name.empty()) return nullptr;
    for (std::string group = hdf5::parent_of(from.name);; group = hdf5::parent_of(group)) {
      const Variable* found = at(hdf5::child_path(group, name));
      if (found != nullptr || group.empty()) return found;
    }
  }

  bool is_from_cdo() const { return texts_.contains("@CDI"); }

 private:
  const Variable* at(std::string_view path) const {
    const auto found = variables_.find(path);
    return found == variables_.end() ? nullptr : found->second;
  }

  std::unordered_map<std::string_view, const Variable*> variables_;
  std::unordered_map<std::string_view, std::string_view> texts_;
};

}  // namespace repdiff
