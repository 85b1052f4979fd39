// Reads whatever a reader has accepted.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

#include "dataset/dataset.h"

namespace repdiff::fuzz {

inline std::string values_of(Cursor& cursor, DType type, std::size_t count) {
  const void* block = cursor.next(count);
  if (type != DType::text) return {static_cast<const char*>(block), count * size_of(type)};
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += static_cast<const std::string_view*>(block)[i];
  return all;
}

// The last value that is read in order must be the one that is found by its index.
inline void read_variable(const Variable& variable) {
  const std::uint64_t count = std::min<std::uint64_t>(element_count(variable.shape), 4096);
  if (count == 0) return;
  const DType type = variable.encoding.type;
  const std::unique_ptr<Cursor> cursor = variable.open();
  cursor->load(Box::whole(variable.shape));
  if (count > 1) values_of(*cursor, type, count - 1);
  const std::string last = values_of(*cursor, type, 1);
  cursor->load({unravel(count - 1, variable.shape), Shape(variable.shape.size(), 1)});
  if (values_of(*cursor, type, 1) != last) std::abort();
  if (variable.stored_pieces > 0) cursor->stored(variable.stored_pieces - 1);
}

template <class List>
int read_all(List list) {
  try {
    for (const Variable& variable : list().variables) {
      if (variable.error.empty()) read_variable(variable);
    }
  } catch (const Error&) {
    return 0;  // Refusing is a right answer.
  }
  return 0;
}

}  // namespace repdiff::fuzz
