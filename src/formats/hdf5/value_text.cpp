#include "formats/hdf5/value_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "array/buffer.h"
#include "formats/hdf5/limits.h"
#include "kernel/decode.h"

namespace repdiff::hdf5 {
namespace {

using Kind = Datatype::Kind;

std::string_view string_at(const Datatype& type, const std::byte* value) {
  if (type.kind == Kind::variable_string) {
    const char* text = load_unaligned<const char*>(value);
    return text == nullptr ? "" : text;
  }
  const std::string_view text(reinterpret_cast<const char*>(value), type.size);
  if (type.padding == H5T_STR_NULLTERM) return text.substr(0, text.find('\0'));
  return text.substr(0, text.find_last_not_of(type.padding == H5T_STR_SPACEPAD ? ' ' : '\0') + 1);
}

std::string selection_text(hid_t space) {
  constexpr std::string_view kAction = "read the region of a reference";
  const H5S_sel_type kind = check(H5Sget_select_type(space), kAction);
  if (kind == H5S_SEL_ALL) return "all";
  if (kind == H5S_SEL_NONE) return "none";
  const bool points = kind == H5S_SEL_POINTS;
  const auto count = static_cast<hsize_t>(check(
      points ? H5Sget_select_elem_npoints(space) : H5Sget_select_hyper_nblocks(space), kAction));
  // A block is given by two corners.
  const std::size_t width = shape_of(space).size() * (points ? 1 : 2);
  if (width == 0 || count > kMaxElementBytes / sizeof(hsize_t) / width) {
    throw Error("the region of a reference is larger than 256 MiB");
  }
  Sizes indices(count * width);
  check(points ? H5Sget_select_elem_pointlist(space, 0, count, indices.data())
               : H5Sget_select_hyper_blocklist(space, 0, count, indices.data()),
        kAction);
  return fmt::format("{} {}", points ? "points" : "blocks", fmt::join(indices, ","));
}

std::string reference_text(const Datatype& type, const File& file, const std::byte* value) {
  if (std::all_of(value, value + type.size, [](std::byte b) { return b == std::byte{0}; })) {
    return "null";
  }
  if (type.kind == Kind::object_reference)
    return in_quotes(file.path_at(load_unaligned<hobj_ref_t>(value)));
  constexpr std::string_view kAction = "follow a reference";
  const Id target(H5Rdereference2(file.id(), H5P_DEFAULT, H5R_DATASET_REGION, value), kAction);
  H5O_info_t info;
  check(H5Oget_info2(target, &info, H5O_INFO_BASIC), kAction);
  const Id region(H5Rget_region(file.id(), H5R_DATASET_REGION, value), kAction);
  return fmt::format("{}({})", in_quotes(file.path_at(info.addr)), selection_text(region));
}

void append_value(const Datatype& type, const File& file, const std::byte* value, std::string& out);

void append_list(const Datatype& element, const File& file, const std::byte* first,
                 std::uint64_t count, std::string& out) {
  out += '[';
  for (std::uint64_t i = 0; i < count; ++i) {
    if (i > 0) out += ", ";
    append_value(element, file, first + i * element.size, out);
    if (out.size() > kMaxElementBytes) throw Error("a single value is longer than 256 MiB as text");
  }
  out += ']';
}

void append_value(const Datatype& type, const File& file, const std::byte* value,
                  std::string& out) {
  switch (type.kind) {
    case Kind::number:
    case Kind::bytes:
      out += scalar_text(type, value);
      break;
    case Kind::string:
    case Kind::variable_string:
      out += in_quotes(string_at(type, value));
      break;
    case Kind::object_reference:
    case Kind::region_reference:
      out += reference_text(type, file, value);
      break;
    case Kind::sequence: {
      const auto sequence = load_unaligned<hvl_t>(value);
      append_list(type.parts[0], file, static_cast<const std::byte*>(sequence.p), sequence.len,
                  out);
      break;
    }
    case Kind::array:
      if (type.array_shape.size() > 1) out += shape_text(type.array_shape);
      append_list(type.parts[0], file, value, element_count(type.array_shape), out);
      break;
    case Kind::compound:
      for (const Datatype& member : type.parts) {
        out += (&member == type.parts.data() ? "{" : ", ") + in_quotes(member.name) + ": ";
        append_value(member, file, value + member.offset, out);
      }
      out += '}';
      break;
  }
}

std::string value_text(const Datatype& type, const File& file, const std::byte* value) {
  if (type.is_string()) return std::string(string_at(type, value));
  std::string text;
  append_value(type, file, value, text);
  return text;
}

}  // namespace

std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out + '"';
}

std::string scalar_text(const Datatype& type, const std::byte* value) {
  if (type.kind == Kind::bytes) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(value);
    return fmt::format("0x{:02x}", fmt::join(bytes, bytes + type.size, ""));
  }
  std::array<std::uint64_t, 2> bits{};
  if (type.number.stored_type()) {
    bits[0] = stored_bits({.type = type.dtype, .big_endian = type.number.big_endian}, value, 0);
  } else {
    widen(type.number, type.dtype, value, reinterpret_cast<std::byte*>(bits.data()));
  }
  if (type.dtype == DType::f128) return fmt::format("f128:{:016x}{:016x}", bits[1], bits[0]);
  if (is_signed_integer(type.dtype)) return std::to_string(sign_extended(type.dtype, bits[0]));
  if (is_integer(type.dtype)) return std::to_string(bits[0]);
  // Always as a double: the shortest forms of 0.1f and 0.1 are the same. From 2^53 on, the shortest
  // form may spell another integer.
  const double number = stored_value(type.dtype, bits[0]);
  if (std::isnan(number)) return "nan";
  return std::abs(number) < 0x1p53 ? fmt::format("{}", number) : fmt::format("{:.16e}", number);
}

FieldValues extract_field(const Field& field, const File& file, const std::byte* records,
                          std::size_t record_size, std::uint64_t count) {
  const Datatype& type = *field.type;
  Shape shape = field.shape;
  Shape strides = field.strides;
  shape.insert(shape.begin(), count);
  strides.insert(strides.begin(), record_size);
  const std::uint64_t total = element_count(shape);
  RunWalker elements(Box::whole(shape), strides);
  const auto next = [&] { return records + field.offset + elements.next(1).offset; };

  FieldValues values;
  if (type.kind == Kind::number) {
    const std::size_t size = size_of(type.dtype);
    values.numbers.resize(total * size);
    for (std::byte* out = values.numbers.data(); out != values.numbers.data() + total * size;
         out += size) {
      if (field.as_stored) {
        std::memcpy(out, next(), size);
      } else {
        widen(type.number, type.dtype, next(), out);
      }
    }
    return values;
  }

  while (values.texts.size() < total) {
    values.texts.push_back(value_text(type, file, next()));
    values.text_bytes += sizeof(std::string) + values.texts.back().size();
    check_text_size(values.text_bytes);
  }
  return values;
}

}  // namespace repdiff::hdf5
