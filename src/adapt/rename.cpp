#include <algorithm>
#include <utility>

#include "adapt/adapters.h"
#include "dataset/spelling.h"
#include "model/line_pattern.h"

namespace repdiff {
namespace {

// A renaming that does not match the whole name may match the name within the piece.
std::string renamed_in(Origin& origin, const std::vector<Renaming>& renamings, std::string name) {
  if (origin.name.empty()) return renamed(renamings, name);
  for (const Renaming& renaming : renamings) {
    const std::size_t at = name.rfind(origin.name);
    const std::string head = name.substr(0, at);
    const std::string whole = renamed({renaming}, name);
    const std::string own = renamed({renaming}, origin.name);
    if (whole == name) {
      if (at != name.npos) name.replace(at, origin.name.size(), own);
      origin.name = own;
    } else {
      name = whole;
      origin.name = whole.starts_with(head) && whole != head ? whole.substr(head.size()) : own;
    }
  }
  return name;
}

void rename_all(Dataset& dataset, const std::vector<Renaming>& renamings) {
  std::unordered_map<std::string, std::string> former_names;
  const auto rename = [&](auto& named) {
    const std::string former = named.name;
    // An origin is that of the owner, if there is one.
    const std::string owner =
        named.owner.empty() ? "" : renamed_in(named.origin, renamings, named.owner);
    if (!named.owner.empty() && owner != named.owner && former.starts_with(named.owner)) {
      named.name.replace(0, named.owner.size(), owner);
      named.owner = owner;
    } else {
      named.name = named.owner.empty() ? renamed_in(named.origin, renamings, former)
                                       : renamed(renamings, former);
    }
    const auto [other, is_new] = former_names.emplace(named.name, former);
    if (!is_new) throw name_clash(other->second, former, named.name);
  };
  std::ranges::for_each(dataset.variables, rename);
  for (TextAttribute& attribute : dataset.attributes) {
    rename(attribute);
    if (!lists_variables(attribute.name.substr(attribute.name.rfind('@') + 1))) continue;
    const std::string names = std::exchange(attribute.text, "");
    for (const std::string_view name : text::words_of(names))
      attribute.text += renamed(renamings, std::string(name)) + ' ';
  }
}

}  // namespace

void rename_variables(DatasetPtr& dataset, const std::vector<Renaming>& renamings) {
  const auto stays = [&](const Variable& variable) {
    return renamed(renamings, variable.name) == variable.name &&
           renamed(renamings, variable.owner) == variable.owner &&
           renamed(renamings, variable.origin.name) == variable.origin.name;
  };
  // A renaming is usually meant for one side, and a copy of a million variables takes time.
  if (dataset->attributes.empty() && std::ranges::all_of(dataset->variables, stays)) return;
  replace(dataset, [&](Dataset& own) { rename_all(own, renamings); });
}

}  // namespace repdiff
