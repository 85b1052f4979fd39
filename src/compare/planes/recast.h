// Lets a file of arrays meet a file of fields: each array of a field's quantity is cut into planes,
// and a plane that lies where a field does takes that field's name, key and meaning.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "compare/planes/fields.h"

namespace repdiff {

// By the name of a field, when to compare it so that no chunk is decoded again and again. Empty
// where any order will do.
using Schedule = std::map<std::string, std::size_t>;

// Comes before any renaming. What cannot be placed or checked becomes a variable with an error.
Schedule recast_as_fields(Contents& contents, const Fields& fields, const Settings& settings);

// Puts the variables in that order.
void follow(const Schedule& schedule, Contents& contents);

}  // namespace repdiff
