#include "formats/netcdf/classic_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "model/error.h"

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

class Parser {
 public:
  Parser(const ReadBytes& read, std::uint64_t file_size) : read_(read), file_size_(file_size) {}

  ClassicHeader parse() {
    const std::string_view signature = take(4);
    if (!has_classic_signature(signature)) throw Error("not a classic NetCDF file");
    version_ = static_cast<unsigned char>(signature[3]);
    records_ = count();
    if (records_ == (version_ == 5 ? UINT64_MAX : UINT32_MAX)) {
      throw Error("the header does not say how many records there are: the file was never closed");
    }
    for (std::uint64_t n = list(kDimensionList); n > 0; --n) {
      dimensions_.push_back({name(), count()});
    }
    if (std::ranges::count(dimensions_, 0, &Dimension::length) > 1)
      throw_damaged("it has two record dimensions");
    header_.attributes = attributes();
    for (std::uint64_t n = list(kVariableList); n > 0; --n) add_variable();
    lay_out_records();
    header_.end = position_;
    for (const ClassicVariable& variable : header_.variables) check_extent(variable);
    for (const Dimension& dimension : dimensions_) {
      if (!dimension.is_used)
        header_.unused_dimensions.emplace_back(dimension.name, dimension.length);
    }
    check_order();
    return std::move(header_);
  }

 private:
  struct Dimension {
    std::string name;
    std::uint64_t length;
    bool is_used = false;
  };

  void skip(std::uint64_t size) {
    if (size > file_size_ - position_)
      throw Error("truncated or damaged: the file ends inside its header");
    position_ += size;
    if (position_ > kMaxHeaderBytes) throw Error("the NetCDF header is larger than 256 MiB");
  }

  // Valid until the next call.
  std::string_view take(std::size_t size) {
    const std::uint64_t start = position_;
    skip(size);
    if (position_ > window_start_ + window_.size()) {
      window_start_ = start;
      window_ = read_(start, std::max(size, std::size_t{1} << 14));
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

  ClassicType type() {
    using enum DType;
    // The second is char. Those after double came with CDF-5.
    constexpr std::array kTypes = {i8, u8, i16, i32, f32, f64, u8, u16, u32, i64, u64};
    const std::uint64_t code = number(4);
    if (code == 0 || code > kTypes.size()) throw_damaged("a type is unknown");
    return {kTypes[code - 1], code == 2};
  }

  std::vector<ClassicAttribute> attributes() {
    std::vector<ClassicAttribute> all;
    for (std::uint64_t n = list(kAttributeList); n > 0; --n) {
      ClassicAttribute attribute{name(), type(), {}};
      const std::uint64_t size = product(count(), size_of(attribute.type.dtype));
      attribute.bytes = take(padded(size)).substr(0, size);
      all.push_back(std::move(attribute));
    }
    return all;
  }

  void add_variable() {
    ClassicVariable variable;
    variable.name = name();
    const std::uint64_t rank = count();
    if (rank > kMaxRank) throw Error(fmt::format("{} has more than 64 dimensions", variable.name));
    for (std::uint64_t axis = 0; axis < rank; ++axis) {
      const std::uint64_t dimension = count();
      if (dimension >= dimensions_.size()) throw_damaged("a variable has an unknown dimension");
      dimensions_[dimension].is_used = true;
      // The record dimension is the one of length zero.
      const bool along_records = dimensions_[dimension].length == 0;
      if (along_records && axis > 0) throw_damaged("the record dimension is not the first");
      if (along_records) record_variables_.push_back(header_.variables.size());
      variable.shape.push_back(along_records ? 1 : dimensions_[dimension].length);
      variable.dimensions.push_back(dimensions_[dimension].name);
    }
    variable.attributes = attributes();
    variable.type = type();
    variable.layout.element_size = size_of(variable.type.dtype);
    count();  // its size, which is wrong from 4 GiB on
    variable.layout.offset = number(version_ == 1 ? 4 : 8);
    element_count(variable.shape);  // refuses shapes whose strides would overflow
    variable.layout.strides = dense_strides(variable.shape, variable.layout.element_size);
    header_.variables.push_back(std::move(variable));
  }

  // A record holds a slice of each record variable, padded unless there is only one.
  void lay_out_records() {
    std::uint64_t record_size = 0;
    for (const std::size_t index : record_variables_) {
      const FlatLayout& layout = header_.variables[index].layout;
      record_size = sum(record_size, record_variables_.size() == 1 ? layout.strides[0]
                                                                   : padded(layout.strides[0]));
    }
    for (const std::size_t index : record_variables_) {
      header_.variables[index].shape[0] = records_;
      header_.variables[index].layout.strides[0] = record_size;
    }
  }

  void check_extent(const ClassicVariable& variable) {
    if (element_count(variable.shape) == 0) return;
    if (variable.layout.offset < position_) throw_damaged("data overlaps it");
    std::uint64_t end = sum(variable.layout.offset, variable.layout.element_size);
    for (std::size_t axis = 0; axis < variable.shape.size(); ++axis) {
      end = sum(end, product(variable.shape[axis] - 1, variable.layout.strides[axis]));
    }
    if (end > file_size_) {
      throw Error(fmt::format("truncated: the data of {} ends at byte {}, but the file has {}",
                              variable.name, end, file_size_));
    }
    const bool is_lone_record =
        record_variables_.size() == 1 && &variable == &header_.variables[record_variables_.front()];
    header_.end = std::max(header_.end, is_lone_record ? end : padded(end));
  }

  // The data lies in the header's order: first that of the fixed variables, then the records.
  void check_order() const {
    std::uint64_t end = 0;
    for (const bool in_records : {false, true}) {
      for (std::size_t index = 0; index < header_.variables.size(); ++index) {
        const ClassicVariable& variable = header_.variables[index];
        const std::uint64_t count = element_count(variable.shape);
        if (count == 0 || std::ranges::binary_search(record_variables_, index) != in_records)
          continue;
        if (variable.layout.offset < end) throw_damaged("the data of two variables overlaps");
        end = variable.layout.offset +
              padded(count / (in_records ? records_ : 1) * variable.layout.element_size);
      }
    }
  }

  const ReadBytes& read_;
  std::uint64_t file_size_;
  std::uint64_t position_ = 0;
  std::string window_;
  std::uint64_t window_start_ = 0;

  int version_ = 0;
  std::uint64_t records_ = 0;
  std::vector<Dimension> dimensions_;
  std::vector<std::size_t> record_variables_;
  ClassicHeader header_;
};

}  // namespace

bool has_classic_signature(std::string_view first_bytes) {
  return first_bytes == "CDF\x01" || first_bytes == "CDF\x02" || first_bytes == "CDF\x05";
}

ClassicHeader parse_classic_header(const ReadBytes& read, std::uint64_t file_size) {
  return Parser(read, file_size).parse();
}

}  // namespace repdiff::netcdf
