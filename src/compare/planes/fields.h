// The fields that the planes of other files may stand for.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compare/scope/settings.h"
#include "formats/planes.h"

namespace repdiff {

bool holds_fields(const Contents& contents);

class Fields {
 public:
  struct Field {
    Variable* variable;
    std::shared_ptr<const Site> site;
    // The number of the first file that has it.
    std::size_t file;
    // Its meaning as listed, which only fields on one grid share.
    const void* grid;
  };

  // Adds each field's units to its meaning. If the first file `is_reference`, the others' fields do
  // not count. Throws Error.
  Fields(std::span<Contents* const> files, bool is_reference, const Settings& settings);

  const std::vector<Field>& all() const { return all_; }
  // Those whose quantity has this name, after any renaming; null if there are none.
  const std::vector<std::size_t>* named(const std::string& name) const;

 private:
  std::vector<Field> all_;
  std::map<std::string, std::vector<std::size_t>> by_name_;
  std::map<std::pair<std::shared_ptr<const Properties>, std::string>,
           std::shared_ptr<const Properties>>
      with_units_;
};

}  // namespace repdiff
