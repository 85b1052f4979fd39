// An HDF5 datatype as plain data, and its division into fields that each become a variable.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dataset/dataset.h"
#include "formats/hdf5/library.h"
#include "formats/io/number_format.h"

namespace repdiff::hdf5 {

struct Datatype {
  enum class Kind : std::uint8_t {
    number,
    string,
    variable_string,
    bytes,  // opaque, or a number that no DType holds
    object_reference,
    region_reference,
    sequence,  // of variable length
    array,
    compound,
  };

  Kind kind = Kind::bytes;
  std::size_t size = 0;

  // If it is a compound's member.
  std::string name;
  std::size_t offset = 0;

  NumberFormat number;
  DType dtype = DType::text;
  H5T_str_t padding = H5T_STR_NULLTERM;
  // What the values stand for: an enum's names, or the layout of bytes.
  Properties legend;
  bool is_category = false;

  Shape array_shape;
  // A compound's members by name, or the one element type of an array or a sequence.
  std::vector<Datatype> parts;

  bool is_string() const { return kind == Kind::string || kind == Kind::variable_string; }
  // Whether its values point elsewhere in the file, so that only the library can read them.
  bool is_indirect() const;
  // In a file with addresses of eight bytes; `size` is that in memory.
  std::size_t stored_size() const;
};

// Needs the LibraryLock.
std::shared_ptr<const Datatype> describe_type(hid_t type);

// What is left of a record when its compounds and arrays are taken apart.
struct Field {
  std::shared_ptr<const Datatype> type;
  // ".state.rho", or empty.
  std::string suffix{};
  std::size_t offset = 0;
  // The axes of the arrays around it, and the bytes between neighbours along each.
  Shape shape{};
  Shape strides{};
  // Whether the stored bytes are handed out as they are.
  bool as_stored = false;
};

std::vector<Field> fields_of(const std::shared_ptr<const Datatype>& record);

// The field as a variable, without Variable::open.
Variable describe_field(const Field& field, const std::string& record_name, const Shape& shape);

}  // namespace repdiff::hdf5
