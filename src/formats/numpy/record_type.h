// A NumPy dtype, taken apart into fields that each become a variable.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/io/elements.h"
#include "formats/io/literal.h"

namespace repdiff::numpy {

struct Field {
  Element element;
  // ".state.rho", or empty.
  std::string suffix{};
  std::uint64_t offset = 0;
  // The axes of the sub-arrays around it, and the bytes between neighbours along each.
  Shape shape{};
  Shape strides{};
  Role role = Role::data;
  // Set only for dates and durations.
  std::string units{};
};

struct RecordType {
  std::uint64_t size = 0;
  // At least one.
  std::vector<Field> fields{};
};

// From a header's "descr". Void elements of its size get the type that the user has `given`. A long
// double is Kind::x87 until its values tell. Throws Error, also for pickled objects.
RecordType record_type(const Literal& description, const std::optional<Element>& given);

// Throws Error if that is beyond any file's size.
std::uint64_t bytes_for(const Shape& shape, std::uint64_t element_size);

}  // namespace repdiff::numpy
