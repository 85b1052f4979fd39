#include "compare/planes/fields.h"

#include <set>

namespace repdiff {

bool holds_fields(const Contents& contents) {
  return !contents.variables.empty() && contents.variables.front().site;
}

Fields::Fields(std::span<Contents* const> files, bool is_reference, const Settings& settings) {
  std::map<std::pair<int, std::string_view>, std::size_t> first_file;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (Variable& variable : files[file]->variables) {
      const Field field{&variable, variable.site(), file, variable.meaning.get()};
      auto& meaning = with_units_[{variable.meaning, field.site->units}];
      if (!meaning) {
        Properties properties = variable.meaning ? *variable.meaning : Properties();
        properties.push_back({"units", field.site->units});
        meaning = std::make_shared<Properties>(std::move(properties));
      }
      variable.meaning = meaning;

      const auto seen = first_file.try_emplace({variable.key_scheme, variable.key}, file).first;
      if (seen->second != file || (is_reference && file > 0)) continue;
      std::set<std::string> names;
      for (const std::string& name : field.site->names)
        names.insert(renamed(settings.renamings, name));
      // For a renaming of whole names, such as 't/*=temp/*'.
      const std::string whole = renamed(settings.renamings, variable.name);
      names.insert(whole.substr(0, whole.find('/')));
      for (const std::string& name : names) by_name_[name].push_back(all_.size());
      all_.push_back(field);
    }
  }
}

const std::vector<std::size_t>* Fields::named(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &found->second;
}

}  // namespace repdiff
