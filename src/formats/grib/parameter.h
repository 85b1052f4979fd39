// What ecCodes' parameter tables add to a field's identity.
#pragma once

#include <string>

#include "dataset/dataset.h"
#include "formats/grib/concepts.h"
#include "formats/grib/identity.h"

namespace repdiff::grib {

class Parameter {
 public:
  // Keeps references to the first three. Unless it `reads_tables`, it asks ecCodes, which is
  // slower.
  Parameter(const InputFile& file, const Field& field, const Identity& identity,
            bool reads_tables = concepts_are_readable())
      : file_(file), field_(field), identity_(identity), reads_tables_(reads_tables) {}

  // "t", or "param0.1.250" if it has none.
  std::string short_name() const;
  // Whether the values are entries of a code table, or flags.
  bool is_category(std::string_view short_name) const;
  // The identity in terms that do not depend on the edition.
  Identity common_identity() const;
  Properties common_keys() const;
  // Its entry in a table such as "units"; empty if it has none.
  std::string find(const char* table) const;

 private:
  Edition2Parameter in_edition_2(const std::string& param_id) const;

  const InputFile& file_;
  const Field& field_;
  const Identity& identity_;
  bool reads_tables_;
};

}  // namespace repdiff::grib
