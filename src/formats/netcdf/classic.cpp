#include "formats/netcdf/classic.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "formats/io/flat_cursor.h"
#include "formats/io/memory_variable.h"

namespace repdiff::netcdf {
namespace {

constexpr std::uint64_t kMaxHeaderBytes = std::uint64_t{1} << 28;
// As in NetCDF-C.
constexpr std::uint64_t kMaxNameBytes = 256;
constexpr std::uint64_t kDimensionList = 10;
constexpr std::uint64_t kVariableList = 11;
constexpr std::uint64_t kAttributeList = 12;

[[noreturn]] void throw_damaged(std::string_view what) {
  throw Error(fmt::format("the NetCDF header is damaged: {}", what));
}

std::uint64_t product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result)) throw_damaged("it declares more than 2^64 bytes");
  return result;
}

std::uint64_t sum(std::uint64_t a, std::uint64_t b) {
  if (a + b < a) throw_damaged("it declares more than 2^64 bytes");
  return a + b;
}

std::uint64_t padded(std::uint64_t bytes) { return sum(bytes, 3) / 4 * 4; }

class ClassicParser {
 public:
  explicit ClassicParser(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {}

  hdf5::Tree parse() && {
    if (!is_classic(*file_)) throw Error("not a classic NetCDF file");
    version_ = static_cast<unsigned char>(take(4)[3]);
    records_ = count();
    if (records_ == (version_ == 5 ? UINT64_MAX : UINT32_MAX)) {
      throw Error("the header does not say how many records there are: the file was never closed");
    }
    for (std::uint64_t n = list(kDimensionList); n > 0; --n) {
      dimensions_.push_back({name(), count()});
    }
    if (std::ranges::count(dimensions_, 0, &Dimension::length) > 1)
      throw_damaged("it has two record dimensions");
    hdf5::Object& root = tree_.objects.emplace_back();
    root.attributes = attributes();
    for (std::uint64_t n = list(kVariableList); n > 0; --n) add_array();
    for (const Dimension& dimension : dimensions_) {
      if (!dimension.is_used)
        root.attributes.push_back(hdf5::unused_dimension(dimension.name, dimension.length));
    }
    lay_out_records();
    tree_.end = position_;
    for (const Array& array : arrays_) check_extent(array);
    check_order();
    for (Array& array : arrays_) {
      array.variable.open = [read = reader_of(file_), layout = array.layout] {
        return open_flat(read, layout);
      };
      tree_.objects.emplace_back(std::move(array.object))
          .variables.push_back(std::move(array.variable));
    }
    return std::move(tree_);
  }

 private:
  struct Dimension {
    std::string name;
    std::uint64_t length;
    bool is_used = false;
  };

  struct Array {
    hdf5::Object object;
    Variable variable;
    FlatLayout layout;
    bool in_records = false;
  };

  // Valid until the next call.
  std::string_view take(std::size_t size) {
    if (size > file_->size() - position_)
      throw Error("truncated or damaged: the file ends inside its header");
    const std::uint64_t start = std::exchange(position_, position_ + size);
    if (position_ > kMaxHeaderBytes) throw Error("the NetCDF header is larger than 256 MiB");
    if (position_ > window_start_ + window_.size()) {
      window_start_ = start;
      window_ = file_->read_some(start, std::max(size, std::size_t{1} << 14));
    }
    return std::string_view(window_).substr(start - window_start_, size);
  }

  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    for (const char byte : take(size)) value = value << 8 | static_cast<unsigned char>(byte);
    return value;
  }

  std::uint64_t count() { return number(version_ == 5 ? 8 : 4); }

  std::uint64_t list(std::uint64_t expected_tag) {
    const std::uint64_t tag = number(4);
    const std::uint64_t length = count();
    if (tag != expected_tag && (tag != 0 || length != 0)) throw_damaged("a list is out of place");
    return length;
  }

  std::string name() {
    const std::uint64_t length = count();
    if (length > kMaxNameBytes) throw_damaged("a name is longer than 256 bytes");
    const std::string_view name = take(padded(length)).substr(0, length);
    return std::string(name.substr(0, name.find('\0')));
  }

  // DType::text stands for char.
  DType type() {
    using enum DType;
    // Those after double came with CDF-5.
    constexpr std::array kTypes = {i8, text, i16, i32, f32, f64, u8, u16, u32, i64, u64};
    const std::uint64_t code = number(4);
    if (code == 0 || code > kTypes.size()) throw_damaged("a type is unknown");
    return kTypes[code - 1];
  }

  hdf5::Attribute attribute() {
    std::string own_name = name();
    const DType dtype = type();
    const std::size_t each = dtype == DType::text ? 1 : size_of(dtype);
    const std::uint64_t size = product(count(), each);
    const std::string_view stored = take(padded(size)).substr(0, size);
    if (dtype == DType::text)
      return {.name = own_name, .text = "", .characters = std::string(stored)};
    std::vector<std::byte> bytes(size);
    for (std::size_t at = 0; at < size; at += each)
      std::ranges::reverse_copy(std::as_bytes(std::span(stored)).subspan(at, each), &bytes[at]);
    const Shape shape = hdf5::attribute_shape({size / each});
    return {own_name, std::nullopt, {numbers_in_memory("", dtype, shape, std::move(bytes))}};
  }

  std::vector<hdf5::Attribute> attributes() {
    std::vector<hdf5::Attribute> all;
    for (std::uint64_t n = list(kAttributeList); n > 0; --n) all.push_back(attribute());
    return all;
  }

  void add_array() {
    auto& [object, variable, layout, in_records] = arrays_.emplace_back();
    variable.name = object.path = name();
    const std::uint64_t rank = count();
    if (rank > kMaxRank) throw Error(fmt::format("{} has more than 64 dimensions", variable.name));
    for (std::uint64_t axis = 0; axis < rank; ++axis) {
      const std::uint64_t dimension = count();
      if (dimension >= dimensions_.size()) throw_damaged("a variable has an unknown dimension");
      dimensions_[dimension].is_used = true;
      // The record dimension is the one of length zero.
      const bool along_records = dimensions_[dimension].length == 0;
      if (along_records && axis > 0) throw_damaged("the record dimension is not the first");
      in_records |= along_records;
      variable.shape.push_back(along_records ? 1 : dimensions_[dimension].length);
      variable.dimensions.push_back(dimensions_[dimension].name);
    }
    object.attributes = attributes();
    const DType dtype = type();
    object.holds_characters = dtype == DType::text;
    variable.dtype = variable.encoding.type = object.holds_characters ? DType::u8 : dtype;
    layout.element_size = size_of(variable.dtype);
    variable.encoding.big_endian = layout.element_size > 1;
    count();  // its size, which is wrong from 4 GiB on
    layout.offset = number(version_ == 1 ? 4 : 8);
    element_count(variable.shape);  // refuses shapes whose strides would overflow
    layout.strides = dense_strides(variable.shape, layout.element_size);
  }

  // A record holds a slice of each record variable, padded unless there is only one.
  void lay_out_records() {
    pads_records_ = std::ranges::count(arrays_, true, &Array::in_records) > 1;
    std::uint64_t record_size = 0;
    for (const auto& [object, variable, layout, in_records] : arrays_) {
      if (in_records)
        record_size =
            sum(record_size, pads_records_ ? padded(layout.strides[0]) : layout.strides[0]);
    }
    for (Array& array : arrays_) {
      if (!array.in_records) continue;
      array.variable.shape[0] = records_;
      array.layout.strides[0] = record_size;
    }
  }

  void check_extent(const Array& array) {
    const auto& [object, variable, layout, in_records] = array;
    if (element_count(variable.shape) == 0) return;
    if (layout.offset < position_) throw_damaged("data overlaps it");
    std::uint64_t end = sum(layout.offset, layout.element_size);
    for (std::size_t axis = 0; axis < variable.shape.size(); ++axis) {
      end = sum(end, product(variable.shape[axis] - 1, layout.strides[axis]));
    }
    if (end > file_->size()) {
      throw Error(fmt::format("truncated: the data of {} ends at byte {}, but the file has {}",
                              variable.name, end, file_->size()));
    }
    tree_.end = std::max(tree_.end, in_records && !pads_records_ ? end : padded(end));
  }

  // The data lies in the header's order: first that of the fixed variables, then the records.
  void check_order() const {
    std::uint64_t end = 0;
    for (const bool among_records : {false, true}) {
      for (const auto& [object, variable, layout, in_records] : arrays_) {
        const std::uint64_t count = element_count(variable.shape);
        if (count == 0 || in_records != among_records) continue;
        if (layout.offset < end) throw_damaged("the data of two variables overlaps");
        end = layout.offset + padded(count / (in_records ? records_ : 1) * layout.element_size);
      }
    }
  }

  std::shared_ptr<const InputFile> file_;
  std::uint64_t position_ = 0;
  std::string window_;
  std::uint64_t window_start_ = 0;

  int version_ = 0;
  std::uint64_t records_ = 0;
  std::vector<Dimension> dimensions_;
  std::vector<Array> arrays_;
  bool pads_records_ = false;
  hdf5::Tree tree_;
};

}  // namespace

bool is_classic(const InputFile& file) {
  const std::string start = file.read_some(0, 4);
  return start == "CDF\x01" || start == "CDF\x02" || start == "CDF\x05";
}

hdf5::Tree read_classic(const std::shared_ptr<const InputFile>& file) {
  return ClassicParser(file).parse();
}

}  // namespace repdiff::netcdf
