#include "formats/numpy/array.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/numpy/long_double.h"
#include "formats/numpy/python_literal.h"
#include "model/text.h"

namespace repdiff::numpy {
namespace {

constexpr std::uint32_t kMaxHeaderBytes = 2 << 20;
// Elements of size 0 take no room, so the file's size does not limit their number.
constexpr std::uint64_t kMaxEmptyElements = 1 << 20;

}  // namespace

Array::Array(const ReadBytes& read, std::uint64_t size, const std::optional<Element>& given)
    : given_(given) {
  const auto take = [&](std::size_t count) {
    if (count > size - data_offset_) throw Error("truncated: it ends within its header");
    std::string bytes(count, '\0');
    read(std::exchange(data_offset_, data_offset_ + count),
         std::as_writable_bytes(std::span(bytes)));
    return bytes;
  };
  if (take(kMagic.size()) != kMagic)
    throw Error("it is not a NumPy array, or its start is damaged");
  const std::string version = take(2);
  const int major = static_cast<unsigned char>(version[0]);
  if (major < 1 || major > 3 || version[1] != 0) {
    throw Error(fmt::format("version {}.{} of the npy format is not known", major,
                            static_cast<unsigned char>(version[1])));
  }
  const std::string length_bytes = take(major == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > kMaxHeaderBytes) throw Error("its header is longer than 2 MiB");
  parse_header(take(length), major == 3);

  const std::uint64_t needed = bytes_for(shape_, type_.size);
  const std::uint64_t held = size - data_offset_;
  if (held < needed) {
    throw Error(fmt::format("truncated: shape {} needs {}, but it has {} after the header",
                            shape_text(shape_), count_text(needed, "byte"), count_text(held)));
  }
  if (held > needed) {
    throw Error(fmt::format("it has {} after its array; save several arrays with numpy.savez",
                            count_text(held - needed, "byte")));
  }
}

void Array::parse_header(std::string_view text, bool is_utf8) {
  Literal header;
  try {
    header = parse_python(text, is_utf8);
    shape_ = header.at("shape").counts();
    column_major_ = header.at("fortran_order").as(Literal::Kind::boolean).text == "True";
    if (header.items.size() != 3) throw Error("it does not have three entries");
    header.at("descr");
  } catch (const Error& error) {
    throw Error(fmt::format("its header is damaged: {}", error.what()));
  }
  type_ = record_type(header.at("descr"), given_);
}

StoredArray Array::stored(const Field& field) const {
  StoredArray array{field.element, shape_, data_offset_ + field.offset};
  if (column_major_) {
    array.strides = dense_strides({shape_.rbegin(), shape_.rend()}, type_.size);
    std::ranges::reverse(array.strides);
  } else {
    array.strides = dense_strides(shape_, type_.size);
  }
  array.shape.insert(array.shape.end(), field.shape.begin(), field.shape.end());
  array.strides.insert(array.strides.end(), field.strides.begin(), field.strides.end());
  if (element_count(array.shape) > kMaxEmptyElements && field.element.size == 0)
    throw Error("it has more than 2^20 elements of no size");
  return array;
}

bool Array::is_sequential() const {
  const Field& first = type_.fields.front();
  return type_.fields.size() == 1 && first.element.size == type_.size &&
         stored(first).is_row_major();
}

bool Array::is_empty() const {
  return std::ranges::all_of(type_.fields, [&](const Field& field) {
    return field.element.size == 0 || element_count(stored(field).shape) == 0;
  });
}

std::vector<Variable> Array::variables(const std::string& name, const OpenBytes& bytes) const {
  std::vector<Variable> all;
  for (const Field& field : type_.fields) {
    StoredArray array = stored(field);
    if (Element& element = array.element;
        element.kind == Element::Kind::x87 && element.size == 16) {
      element = given_ && given_->dtype == DType::f128
                    ? Element{given_->kind, element.size, DType::f128, element.big_endian}
                    : long_double_in(array, bytes);
    }
    Variable& variable = all.emplace_back(variable_for(name + field.suffix, array, bytes));
    if (!field.suffix.empty()) variable.owner = name;
    variable.role = field.role;
    if (field.units.empty()) continue;
    variable.required_attributes = std::make_shared<Properties>(Properties{{"units", field.units}});
    constexpr std::uint64_t kNotATime = std::uint64_t{1} << 63;
    variable.encoding.mask(kNotATime);
  }
  return all;
}

}  // namespace repdiff::numpy
