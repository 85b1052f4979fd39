// What a Fortran record or a raw file holds, as --layout declares it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/io/stored_array.h"

namespace repdiff {

struct RecordLayout {
  struct Part {
    std::string name;
    Element type;
    // Nothing for the one part that takes the rest.
    std::optional<Shape> shape;
  };

  // As it was given.
  std::string text;
  // A pattern for the names of the records that it applies to.
  std::string records = "*";
  std::vector<Part> parts{};
};

// "[RECORDS=]PART,...", where a part is "[NAME:]TYPE[SHAPE]". Throws Error.
RecordLayout parse_layout(std::string_view text);

// The first that applies to a record; null if none does.
const RecordLayout* layout_for(const std::vector<RecordLayout>& layouts, const std::string& record);

// Where a record lies. If it is written again and again, its variables get a row for each time.
struct Rows {
  std::uint64_t offset;
  std::uint64_t size;
  std::uint64_t stride = 0;
  std::uint64_t count = 1;
};

// A variable for each part. Throws Error unless they fill the record.
std::vector<Variable> lay_out(const std::string& record, const RecordLayout& layout,
                              const Rows& rows, const ReadBytes& read);

}  // namespace repdiff
