#include "formats/numpy/record_type.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <utility>

#include "model/text.h"

namespace repdiff::numpy {
namespace {

using Kind = Literal::Kind;
constexpr std::uint64_t kMaxRecordBytes = std::uint64_t{1} << 31;

// As in "<f8" and "<M8[ns]".
struct TypeCode {
  char order = '|';
  char kind = 0;
  std::uint32_t size = 0;
  std::string_view unit{};

  bool big_endian() const { return order == '>'; }
};

// clang-format off
constexpr auto kSpellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"float16", "f2"}, {"float32", "f4"}, {"float64", "f8"}, {"e", "f2"}, {"f", "f4"}, {"d", "f8"},
    {"int8", "i1"}, {"int16", "i2"}, {"int32", "i4"}, {"int64", "i8"}, {"bool", "b1"}, {"?", "b1"},
    {"uint8", "u1"}, {"uint16", "u2"}, {"uint32", "u4"}, {"uint64", "u8"},
    {"complex64", "c8"}, {"complex128", "c16"}});
// clang-format on

std::optional<TypeCode> parse_code(std::string_view text) {
  // NumPy writes the byte order, but reads any spelling.
  const bool has_order = text.find_first_of("<>|=") == 0;
  TypeCode code{has_order ? text[0] : '|'};
  text.remove_prefix(has_order ? 1 : 0);
  for (const auto& [name, usual] : kSpellings) {
    if (text == name) text = usual;
  }
  if (text.empty()) return {};
  code.kind = text[0];
  if (code.kind == 'O') {
    throw Error(
        "it holds pickled Python objects, which are never loaded; save numbers or strings instead");
  }
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), code.size);
  if (error != std::errc()) return {};
  const std::string_view rest = text.substr(static_cast<std::size_t>(end - text.data()));
  if (rest.empty()) return code;
  if ((code.kind != 'M' && code.kind != 'm') || !rest.starts_with('[') || !rest.ends_with(']'))
    return {};
  code.unit = rest.substr(1, rest.size() - 2);
  return code;
}

std::optional<Element> float_element(std::size_t size, bool big_endian) {
  if (size == 12 || size == 16) return Element{Element::Kind::x87, size, DType::f128, big_endian};
  // NumPy has no float of one byte, and of those in ml_dtypes only this one is saved as a float.
  for (const DType type : {DType::f8e5m2, DType::f16, DType::f32, DType::f64}) {
    if (size == size_of(type)) return Element::number(type, big_endian);
  }
  return {};
}

Element void_element(const TypeCode& code, const std::optional<Element>& given) {
  // A true void has no byte order. Of the ml_dtypes, which have one, only bfloat16 has this size.
  if (code.size == 2 && code.order != '|') return Element::number(DType::bf16, code.big_endian());
  if (given && given->size == code.size) return *given;
  return {.size = code.size};
}

std::optional<Element> element_of(const TypeCode& code, const std::optional<Element>& given) {
  const char kind = code.kind;
  if (kind == 'f') return float_element(code.size, code.big_endian());
  if (kind == 'c' && code.size % 2 == 0) return float_element(code.size / 2, code.big_endian());
  if (kind == 'S') return Element{Element::Kind::characters, code.size};
  if (kind == 'U') {
    return Element{Element::Kind::code_points, std::size_t{4} * code.size, DType::text,
                   code.big_endian()};
  }
  if (kind == 'V') return void_element(code, given);
  std::optional<DType> integer;
  if (kind == 'b' && code.size == 1) integer = DType::u8;
  if ((kind == 'M' || kind == 'm') && code.size == 8) integer = DType::i64;
  if (kind == 'i' || kind == 'u') integer = integer_dtype(code.size, kind == 'i');
  if (!integer) return {};
  return Element::number(*integer, code.big_endian());
}

RecordType simple_type(const std::string& text, const std::optional<Element>& given) {
  const std::optional<TypeCode> code = parse_code(text);
  const std::optional<Element> element = code ? element_of(*code, given) : std::nullopt;
  if (!code || !element) throw Error(fmt::format("the type {} is not known", excerpt(text, 0)));
  // Named as in the compounds that h5py writes for complex numbers.
  if (code->kind == 'c') return {code->size, {{*element, ".r"}, {*element, ".i", element->size}}};
  Field field{*element};
  if (code->kind == 'b') field.role = Role::category;
  if (code->kind == 'M' || code->kind == 'm') field.units = code->unit.empty() ? "1" : code->unit;
  if (code->kind == 'M') {
    field.units += " since 1970-01-01";
    field.role = Role::coordinate;
  }
  return {element->size, {field}};
}

RecordType repeated(RecordType type, const Literal& lengths) {
  const Shape shape = lengths.kind == Kind::count ? Shape{lengths.count} : lengths.counts();
  const Shape strides = dense_strides(shape, type.size);
  for (Field& field : type.fields) {
    field.shape.insert(field.shape.begin(), shape.begin(), shape.end());
    field.strides.insert(field.strides.begin(), strides.begin(), strides.end());
    element_count(field.shape);  // refuses what is past the limits
  }
  type.size = bytes_for(shape, type.size);
  return type;
}

void add_member(RecordType& record, const Literal& member, const std::optional<Element>& given) {
  const std::vector<Literal>& items = member.as(Kind::tuple).items;
  if (items.size() < 2 || items.size() > 3) throw Error("a member is not a name and a type");
  // A title may come before the name.
  const bool titled = items[0].kind == Kind::tuple && items[0].items.size() == 2;
  const std::string& name = (titled ? items[0].items[1] : items[0]).as(Kind::string).text;
  RecordType type = record_type(items[1], given);
  if (items.size() == 3) type = repeated(std::move(type), items[2]);
  if (name.empty() && items[1].text.starts_with("|V")) type.fields.clear();  // padding
  for (Field& field : type.fields) {
    field.suffix.insert(0, "." + name);
    if (field.suffix.size() > 1024) throw Error("a member's name is longer than 1,024 bytes");
    field.offset += record.size;
    record.fields.push_back(std::move(field));
  }
  record.size += type.size;
  if (record.size > kMaxRecordBytes) throw Error("a record is larger than 2 GiB");
}

}  // namespace

RecordType record_type(const Literal& description, const std::optional<Element>& given) {
  if (description.kind == Kind::string) return simple_type(description.text, given);
  if (description.kind == Kind::tuple && description.items.size() == 2)
    return repeated(record_type(description.items[0], given), description.items[1]);
  RecordType record;
  for (const Literal& member : description.as(Kind::list).items) add_member(record, member, given);
  if (record.fields.empty()) record.fields.push_back({{.size = record.size}});
  return record;
}

std::uint64_t bytes_for(const Shape& shape, std::uint64_t element_size) {
  const std::uint64_t count = element_count(shape);
  if (count > 0 && element_size > (std::uint64_t{1} << 62) / count)
    throw Error(fmt::format("shape {} needs more than 2^62 bytes", shape_text(shape)));
  return count * element_size;
}

}  // namespace repdiff::numpy
