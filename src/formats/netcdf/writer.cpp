#include "formats/netcdf/writer.h"

#include <netcdf.h>

#include <algorithm>
#include <bit>
#include <cctype>

namespace repdiff::netcdf {
namespace {

std::uint64_t in_whole_words(std::uint64_t bytes) { return (bytes + 3) / 4 * 4; }

class HeaderEncoder {
 public:
  explicit HeaderEncoder(const Header& header) : header_(header) {
    for (const Header::Array& array : header.arrays) {
      std::uint64_t size = size_of(array.type);
      for (const std::size_t number : array.dimensions) size *= header.dimensions[number].length;
      if (sizes_.emplace_back(in_whole_words(size)) >> 32 != 0) is_cdf5_ = true;
    }
  }

  EncodedHeader with_values_at(std::uint64_t start) {
    enum Tag : std::uint8_t { kDimensions = 10, kVariables = 11 };
    std::vector<std::uint64_t> offsets = {start};
    bytes_ = is_cdf5_ ? "CDF\5" : "CDF\2";
    put_count(0);  // records
    put_list(kDimensions, header_.dimensions.size());
    for (const Header::Dimension& dimension : header_.dimensions) {
      put_text(dimension.name);
      put_count(dimension.length);
    }
    put_attributes(header_.attributes);
    put_list(kVariables, header_.arrays.size());
    for (std::size_t i = 0; i < header_.arrays.size(); ++i) {
      const Header::Array& array = header_.arrays[i];
      put_text(array.name);
      put_count(array.dimensions.size());
      for (const std::size_t number : array.dimensions) put_count(number);
      put_attributes(array.attributes);
      put_type(array.type);
      put_count(sizes_[i]);
      put(offsets.back(), 8);
      offsets.push_back(offsets.back() + sizes_[i]);
    }
    return {std::move(bytes_), std::move(offsets)};
  }

 private:
  void put(std::uint64_t bits, std::size_t size) {
    while (size-- > 0) bytes_ += static_cast<char>(bits >> 8 * size);
  }
  void put_count(std::uint64_t count) { put(count, is_cdf5_ ? 8 : 4); }
  void put_type(DType type) {
    put(type == DType::i8 ? NC_BYTE : type == DType::f32 ? NC_FLOAT : NC_DOUBLE, 4);
  }
  void put_list(std::uint64_t tag, std::size_t count) {
    put(count == 0 ? 0 : tag, 4);
    put_count(count);
  }
  void put_text(const std::string& text) {
    put_count(text.size());
    bytes_ += text;
    bytes_.resize(in_whole_words(bytes_.size()));
  }

  void put_numbers(const std::vector<double>& numbers, DType type) {
    put_count(numbers.size());
    for (const double number : numbers) {
      put(type == DType::i8    ? static_cast<std::uint8_t>(number)
          : type == DType::f32 ? bits_as<std::uint32_t>(static_cast<float>(number))
                               : bits_as<std::uint64_t>(number),
          size_of(type));
    }
    bytes_.resize(in_whole_words(bytes_.size()));
  }

  void put_attributes(const std::vector<Header::Attribute>& attributes) {
    constexpr std::uint64_t kAttributesTag = 12;
    put_list(kAttributesTag, attributes.size());
    for (const Header::Attribute& attribute : attributes) {
      put_text(attribute.name);
      if (attribute.numbers.empty()) {
        put(NC_CHAR, 4);
        put_text(attribute.text);
      } else {
        put_type(attribute.type);
        put_numbers(attribute.numbers, attribute.type);
      }
    }
  }

  const Header& header_;
  std::vector<std::uint64_t> sizes_;
  bool is_cdf5_ = false;
  std::string bytes_;
};

bool is_printable_utf8(std::string_view text) {
  int awaited = 0;
  for (const unsigned char byte : text) {
    const int ones = std::countl_one(byte);
    if ((ones == 1) != (awaited > 0) || ones > 4 || std::iscntrl(byte) != 0) return false;
    awaited = ones == 1 ? awaited - 1 : std::max(ones - 1, 0);
  }
  return awaited == 0;
}

}  // namespace

EncodedHeader encode(const Header& header) {
  HeaderEncoder encoder(header);
  return encoder.with_values_at(encoder.with_values_at(0).bytes.size());
}

std::string legal_name(const std::string& name) {
  // Leaves room for a suffix that makes it unique.
  constexpr std::size_t kLongest = NC_MAX_NAME - 24;
  const auto first = static_cast<unsigned char>(name[0]);
  if ((std::isalnum(first) != 0 || first == '_' || first >= 0x80) && name.back() != ' ' &&
      name.size() <= kLongest && name.find('/') == name.npos && is_printable_utf8(name))
    return name;
  std::string legal;
  for (const unsigned char next : name.substr(0, kLongest)) {
    if (std::isalnum(next) != 0) {
      legal += static_cast<char>(next);
    } else if (!legal.empty() && legal.back() != '_') {
      legal += '_';
    }
  }
  if (legal.ends_with('_')) legal.pop_back();
  return legal.empty() ? "values" : legal;
}

}  // namespace repdiff::netcdf
