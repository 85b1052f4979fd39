// Which variables take part, and in what order they are listed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/variable.h"

namespace repdiff {

// `*` also matches `/`. A pattern without wildcards also matches all that lies below it: a group's
// variables, or a GRIB parameter's fields.
bool glob_matches(const std::string& pattern, const std::string& name);

// By its own name, or that of what it belongs to.
bool glob_matches(const std::string& pattern, const Variable& variable);

struct Selection {
  std::vector<std::string> only;
  std::vector<std::string> exclude;

  bool includes(const Variable& variable) const;
};

// Throws Error for a pattern in `only` that matches none of these, which is most likely mistyped.
void check_all_patterns_match(const Selection& selection,
                              std::initializer_list<const Contents*> files);

// "layer2" comes before "layer10".
bool natural_less(std::string_view a, std::string_view b);

}  // namespace repdiff
