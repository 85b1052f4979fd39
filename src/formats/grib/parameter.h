// What ecCodes' parameter tables add to a field's identity.
#pragma once

#include <string>

#include "formats/grib/identity.h"
#include "formats/variable.h"

namespace repdiff::grib {

class Parameter {
 public:
  // Keeps references to all three.
  Parameter(const InputFile& file, const Field& field, const Identity& identity)
      : file_(file), field_(field), identity_(identity) {}

  // "t", or "param0.1.250" if it has none.
  std::string short_name() const;
  // Whether the values are entries of a code table, or flags.
  bool is_category() const;
  // The identity in terms that do not depend on the edition.
  Properties common_facets() const;

 private:
  std::string find(const char* table) const;

  const InputFile& file_;
  const Field& field_;
  const Identity& identity_;
};

}  // namespace repdiff::grib
