// One array in the .npy format, whether it is a file or a member of an archive.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/io/stored_array.h"
#include "formats/numpy/record_type.h"

namespace repdiff::numpy {

constexpr std::string_view kMagic = "\x93NUMPY";

class Array {
 public:
  // Reads the header, which must account for all `size` bytes. Throws Error. `given` is the user's
  // type, for elements whose type the header does not say.
  Array(const ReadBytes& read, std::uint64_t size, const std::optional<Element>& given);

  // Whether its one variable is all of its data, from start to end.
  bool is_sequential() const;
  // Whether reading its variables reads nothing.
  bool is_empty() const;

  std::vector<Variable> variables(const std::string& name, const OpenBytes& bytes) const;

 private:
  void parse_header(std::string_view text, bool is_utf8);
  StoredArray stored(const Field& field) const;

  std::optional<Element> given_;
  RecordType type_;
  Shape shape_;
  bool column_major_ = false;
  std::uint64_t data_offset_ = 0;
};

}  // namespace repdiff::numpy
