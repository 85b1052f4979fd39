// Variables for arrays that lie in a run of bytes, whatever holds that run.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "formats/io/elements.h"
#include "formats/io/flat_cursor.h"

namespace repdiff {

// Called once for each cursor, from any thread.
using OpenBytes = std::function<ReadBytes()>;

OpenBytes bytes_of(std::shared_ptr<const InputFile> file);

struct StoredArray {
  Element element;
  Shape shape;
  std::uint64_t offset = 0;
  // In bytes, in any order of size; empty for a dense array in row-major order.
  Shape strides{};

  bool is_row_major() const;
  // Of the elements as they are stored.
  std::unique_ptr<Cursor> open(ReadBytes read) const;
};

Variable variable_for(std::string name, StoredArray array, OpenBytes bytes);

// Says that `key` and these bytes of the file decide all of the variable's values.
void set_storage(Variable& variable, std::string key, std::shared_ptr<const InputFile> file,
                 std::uint64_t offset, std::uint64_t size);

// For a dense array that lies in the file as it is.
Variable variable_in(const std::shared_ptr<const InputFile>& file, std::string name,
                     const StoredArray& array);

// Throws Error if two have one name.
void require_unique_names(const std::vector<Variable>& variables);

}  // namespace repdiff
