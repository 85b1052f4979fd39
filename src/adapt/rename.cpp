#include <algorithm>
#include <utility>

#include "adapt/adapters.h"
#include "dataset/spelling.h"
#include "model/line_pattern.h"

namespace repdiff {
namespace {

void rename_all(Dataset& dataset, const std::vector<Renaming>& renamings) {
  std::unordered_map<std::string, std::string> former_names;
  const auto rename = [&](auto& named) {
    const std::string former = named.name;
    const std::string owner = renamed(renamings, named.owner);
    if (!named.owner.empty() && owner != named.owner && former.starts_with(named.owner)) {
      named.name.replace(0, named.owner.size(), owner);
      named.owner = owner;
    } else {
      named.name = renamed(renamings, former);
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
           renamed(renamings, variable.owner) == variable.owner;
  };
  // A renaming is usually meant for one side, and a copy of a million variables takes time.
  if (dataset->attributes.empty() && std::ranges::all_of(dataset->variables, stays)) return;
  replace(dataset, [&](Dataset& own) { rename_all(own, renamings); });
}

}  // namespace repdiff
