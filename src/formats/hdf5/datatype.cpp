#include "formats/hdf5/datatype.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "formats/hdf5/limits.h"
#include "formats/hdf5/value_text.h"

namespace repdiff::hdf5 {
namespace {

using Kind = Datatype::Kind;
constexpr std::string_view kReadType = "read the type";

Datatype describe(hid_t type, int depth);

std::string take_string(char* allocated) {
  if (allocated == nullptr) throw_failure(kReadType);
  std::string text = allocated;
  H5free_memory(allocated);
  return text;
}

Datatype describe_base(hid_t type, int depth) {
  return describe(Id(H5Tget_super(type), kReadType), depth + 1);
}

FloatFields float_fields(hid_t type) {
  FloatFields fields;
  check(H5Tget_fields(type, &fields.sign, &fields.exponent.position, &fields.exponent.width,
                      &fields.mantissa.position, &fields.mantissa.width),
        kReadType);
  fields.bias = H5Tget_ebias(type);
  fields.implied_bit = H5Tget_norm(type) == H5T_NORM_IMPLIED;
  return fields;
}

std::string layout_text(const NumberFormat& number, H5T_class_t type_class, H5T_order_t order) {
  std::string text =
      fmt::format("class {}, byte order {}, {} bits from bit {}{}", static_cast<int>(type_class),
                  static_cast<int>(order), number.bits.width, number.bits.position,
                  number.is_signed ? ", signed" : "");
  if (const auto& fields = number.floating) {
    text += fmt::format(", {}-bit exponent, bias {}", fields->exponent.width, fields->bias);
  }
  return text;
}

void describe_number(hid_t type, H5T_class_t type_class, Datatype& out) {
  NumberFormat& number = out.number;
  const H5T_order_t order = check(H5Tget_order(type), kReadType);
  number.size = out.size;
  number.big_endian = order == H5T_ORDER_BE && out.size > 1;
  number.bits = {static_cast<std::size_t>(check(H5Tget_offset(type), kReadType)),
                 H5Tget_precision(type)};
  number.is_signed = type_class == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_2;
  if (type_class == H5T_FLOAT) number.floating = float_fields(type);

  const std::optional<DType> exact = number.exact_type();
  if (exact && order != H5T_ORDER_VAX && type_class != H5T_TIME) {
    out.kind = Kind::number;
    out.dtype = *exact;
    out.is_category = type_class == H5T_BITFIELD;
  } else {
    out.legend = {{"number format", layout_text(number, type_class, order)}};
  }
}

Datatype describe_enum(hid_t type, int depth) {
  Datatype out = describe_base(type, depth);
  if (out.size != H5Tget_size(type)) throw Error("an enum's size is not that of its integers");
  std::vector<std::string> entries;
  std::vector<std::byte> value(out.size);
  const auto count = static_cast<unsigned>(check(H5Tget_nmembers(type), kReadType));
  for (unsigned i = 0; i < count; ++i) {
    check(H5Tget_member_value(type, i, value.data()), kReadType);
    entries.push_back(in_quotes(take_string(H5Tget_member_name(type, i))) + "=" +
                      scalar_text(out, value.data()));
  }
  std::ranges::sort(entries);
  out.legend.push_back({"enum names", fmt::to_string(fmt::join(entries, " "))});
  out.is_category = true;
  return out;
}

void describe_members(hid_t type, int depth, Datatype& out) {
  out.kind = Kind::compound;
  const auto count = static_cast<unsigned>(check(H5Tget_nmembers(type), kReadType));
  for (unsigned i = 0; i < count; ++i) {
    Datatype member = describe(Id(H5Tget_member_type(type, i), kReadType), depth + 1);
    member.name = take_string(H5Tget_member_name(type, i));
    member.offset = H5Tget_member_offset(type, i);
    if (member.offset > out.size || member.size > out.size - member.offset) {
      throw Error(fmt::format("member {} lies outside its compound", member.name));
    }
    out.parts.push_back(std::move(member));
  }
  if (out.parts.empty()) throw Error("a compound has no members");
  std::ranges::stable_sort(out.parts, {}, &Datatype::name);
}

void describe_array(hid_t type, int depth, Datatype& out) {
  out.kind = Kind::array;
  out.parts = {describe_base(type, depth)};
  Sizes lengths(static_cast<std::size_t>(check(H5Tget_array_ndims(type), kReadType)));
  check(H5Tget_array_dims2(type, lengths.data()), kReadType);
  out.array_shape.assign(lengths.begin(), lengths.end());
  const std::uint64_t count = element_count(out.array_shape);
  if (count == 0 || count > out.size / out.parts[0].size) {
    throw Error("an array type's size does not fit its shape");
  }
}

Kind reference_kind(hid_t type) {
  if (H5Tequal(type, H5T_STD_REF_OBJ) > 0) return Kind::object_reference;
  if (H5Tequal(type, H5T_STD_REF_DSETREG) > 0) return Kind::region_reference;
  throw Error("references of the kind that HDF5 1.12 introduced are not supported");
}

Datatype describe(hid_t type, int depth) {
  if (depth > kMaxTypeNesting) throw Error("types are nested more than 32 deep");
  Datatype out;
  out.size = H5Tget_size(type);
  if (out.size == 0) throw_failure(kReadType);
  if (out.size > kMaxElementBytes) throw Error("a single element is larger than 256 MiB");

  switch (const H5T_class_t type_class = check(H5Tget_class(type), kReadType)) {
    case H5T_INTEGER:
    case H5T_FLOAT:
    case H5T_BITFIELD:
    case H5T_TIME:
      describe_number(type, type_class, out);
      break;
    case H5T_ENUM:
      return describe_enum(type, depth);
    case H5T_STRING:
      out.kind = H5Tis_variable_str(type) > 0 ? Kind::variable_string : Kind::string;
      out.padding = H5Tget_strpad(type);
      break;
    case H5T_OPAQUE:
      out.legend = {{"opaque tag", take_string(H5Tget_tag(type))}};
      break;
    case H5T_REFERENCE:
      out.kind = reference_kind(type);
      break;
    case H5T_VLEN:
      out.kind = Kind::sequence;
      out.parts = {describe_base(type, depth)};
      break;
    case H5T_ARRAY:
      describe_array(type, depth, out);
      break;
    case H5T_COMPOUND:
      describe_members(type, depth, out);
      break;
#if H5_VERSION_GE(2, 0, 0)
    case H5T_COMPLEX:
      // Named as in the compounds that h5py writes for complex numbers.
      out.kind = Kind::compound;
      out.parts.assign(2, describe_base(type, depth));
      if (out.size != 2 * out.parts[0].size) throw Error("a complex type has the wrong size");
      out.parts[0].name = "i";
      out.parts[0].offset = out.parts[1].size;
      out.parts[1].name = "r";
      break;
#endif
    default:
      throw Error(fmt::format("unknown class of type {}", static_cast<int>(type_class)));
  }
  return out;
}

void add_fields(Field field, std::vector<Field>& fields) {
  const Datatype& type = *field.type;
  if (type.kind != Kind::array && type.kind != Kind::compound) {
    field.as_stored = type.kind == Kind::number && type.number.stored_type().has_value();
    fields.push_back(std::move(field));
    return;
  }
  for (const Datatype& part : type.parts) {
    Field inner = field;
    inner.type = {field.type, &part};
    if (type.kind == Kind::compound) inner.suffix += "." + part.name;
    inner.offset += part.offset;
    const Shape strides = dense_strides(type.array_shape, part.size);
    inner.shape.insert(inner.shape.end(), type.array_shape.begin(), type.array_shape.end());
    inner.strides.insert(inner.strides.end(), strides.begin(), strides.end());
    add_fields(std::move(inner), fields);
  }
}

void collect_legends(const Datatype& type, const std::string& suffix, Properties& legends) {
  for (const Property& entry : type.legend) legends.push_back({entry.name + suffix, entry.text});
  for (const Datatype& part : type.parts) {
    collect_legends(part, part.name.empty() ? suffix : suffix + "." + part.name, legends);
  }
}

}  // namespace

bool Datatype::is_indirect() const {
  return kind == Kind::variable_string || kind == Kind::sequence ||
         kind == Kind::object_reference || kind == Kind::region_reference ||
         std::ranges::any_of(parts, &Datatype::is_indirect);
}

std::size_t Datatype::stored_size() const {
  // A length, the address of a heap and an index into it.
  if (kind == Kind::variable_string || kind == Kind::sequence) return 4 + 8 + 4;
  const std::uint64_t repeats = element_count(array_shape);
  std::size_t stored = size;
  for (const Datatype& part : parts) stored += repeats * (part.stored_size() - part.size);
  return stored;
}

std::shared_ptr<const Datatype> describe_type(hid_t type) {
  return std::make_shared<Datatype>(describe(type, 0));
}

std::vector<Field> fields_of(const std::shared_ptr<const Datatype>& record) {
  std::vector<Field> fields;
  add_fields({record}, fields);
  return fields;
}

Variable describe_field(const Field& field, const std::string& record_name, const Shape& shape) {
  const Datatype& type = *field.type;
  Variable variable;
  variable.name = record_name + field.suffix;
  if (!field.suffix.empty()) variable.owner = record_name;
  variable.shape = shape;
  variable.shape.insert(variable.shape.end(), field.shape.begin(), field.shape.end());
  element_count(variable.shape);  // refuses what is past the limits
  variable.dtype = variable.encoding.type = type.dtype;
  variable.encoding.big_endian = field.as_stored && type.number.big_endian;
  if (type.is_category) variable.role = Role::category;
  Properties legends;
  collect_legends(type, "", legends);
  if (!legends.empty())
    variable.required_attributes = std::make_shared<Properties>(std::move(legends));
  return variable;
}

}  // namespace repdiff::hdf5
