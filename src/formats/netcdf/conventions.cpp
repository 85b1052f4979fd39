#include "formats/netcdf/conventions.h"

#include <netcdf.h>

#include <cmath>
#include <limits>
#include <map>

#include "kernel/decode.h"

namespace repdiff::netcdf {
namespace {

using hdf5::Attribute;
using hdf5::Object;

bool is_plain_number(const Variable& variable) {
  return variable.error.empty() && variable.dtype != DType::text && variable.dtype != DType::f128;
}

// Not text, and not a compound.
bool is_array_of_numbers(const Object& object) {
  return object.variables.size() == 1 && !object.holds_characters &&
         object.variables[0].owner.empty() && is_plain_number(object.variables[0]);
}

void remove_attribute(Object& object, std::string_view name) {
  std::erase_if(object.attributes,
                [&](const Attribute& attribute) { return attribute.name == name; });
}

std::uint64_t all_bits(DType type) { return ~std::uint64_t{0} >> (64 - 8 * size_of(type)); }

std::optional<std::uint64_t> integer_bits(DType type, Number number) {
  __extension__ using Wide = __int128;
  Wide whole = number.bits;
  if (is_signed_integer(number.type)) whole = sign_extended(number.type, number.bits);
  if (is_float(number.type)) {
    const double value = number.value();
    if (!(std::abs(value) < 0x1p65) || value != std::trunc(value)) return std::nullopt;
    whole = static_cast<Wide>(value);
  }
  const Wide least = is_signed_integer(type) ? -Wide{all_bits(type) / 2} - 1 : 0;
  if (whole < least || whole > least + all_bits(type)) return std::nullopt;
  return static_cast<std::uint64_t>(whole) & all_bits(type);
}

// The bits of the `type` that equals `number` exactly, if there is one.
std::optional<std::uint64_t> bits_equal_to(DType type, Number number) {
  if (number.type == type) return number.bits;
  if (is_integer(type)) return integer_bits(type, number);
  const double value = number.value();
  if (type == DType::f64) return bits_as<std::uint64_t>(value);
  if (type == DType::f32 &&
      (std::isinf(value) || std::abs(value) <= std::numeric_limits<float>::max()) &&
      static_cast<float>(value) == value) {
    return bits_as<std::uint32_t>(static_cast<float>(value));
  }
  return std::nullopt;
}

std::optional<std::uint64_t> default_fill(DType type) {
  using enum DType;
  static const std::map<DType, std::uint64_t> fills = {
      {i8, NC_FILL_BYTE},  {i16, NC_FILL_SHORT},  {i32, NC_FILL_INT},  {i64, NC_FILL_INT64},
      {u8, NC_FILL_UBYTE}, {u16, NC_FILL_USHORT}, {u32, NC_FILL_UINT}, {u64, NC_FILL_UINT64}};
  if (type == f32) return bits_as<std::uint32_t>(NC_FILL_FLOAT);
  if (type == f64) return bits_as<std::uint64_t>(NC_FILL_DOUBLE);
  return is_integer(type) ? std::optional(fills.at(type) & all_bits(type)) : std::nullopt;
}

// Under _Unsigned, a missing value may be given in the `declared` type or in the unsigned one.
void mask(Encoding& encoding, DType declared, Number missing) {
  if (is_float(encoding.type) && std::isnan(missing.value())) {
    encoding.nan_is_missing = true;
  } else if (is_float(encoding.type) && missing.value() == 0) {
    encoding.mask(0);
    encoding.mask(all_bits(encoding.type) / 2 + 1);
  } else {
    for (const DType type : {declared, encoding.type}) {
      if (const auto bits = bits_equal_to(type, missing)) encoding.mask(*bits);
    }
  }
}

void apply_masks(Object& object, Variable& variable) {
  const DType declared = variable.encoding.type;
  const std::string_view is_unsigned = object.text_of("_Unsigned");
  if (is_signed_integer(declared) &&
      (is_unsigned == "true" || is_unsigned == "True" || is_unsigned == "TRUE")) {
    variable.dtype = variable.encoding.type =
        integer_dtype(size_of(declared), false).value_or(declared);
  }
  remove_attribute(object, "_Unsigned");

  // Read as unsigned, the default fill value lies in the middle of the data.
  if (numbers_of(object, "_FillValue").empty() && size_of(declared) > 1 &&
      variable.encoding.type == declared) {
    if (const auto fill = default_fill(declared)) variable.encoding.mask(*fill);
  }
  for (const std::string_view name : {"_FillValue", "missing_value"}) {
    const std::vector<Number> missing = numbers_of(object, name);
    for (const Number& number : missing) mask(variable.encoding, declared, number);
    if (!missing.empty()) remove_attribute(object, name);
  }
}

// Anything but a single number is not applied, and stays an attribute to be compared.
double take_packing_term(Object& object, std::string_view name, double neutral) {
  const std::vector<Number> numbers = numbers_of(object, name);
  if (numbers.size() != 1) return neutral;
  if (!std::isfinite(numbers[0].value()))
    throw Error(std::string(name) + " is not a finite number");
  remove_attribute(object, name);
  return numbers[0].value();
}

void apply_packing(Object& object, Variable& variable) {
  const double scale = take_packing_term(object, "scale_factor", 1);
  const double offset = take_packing_term(object, "add_offset", 0);
  if (scale == 1 && offset == 0) return;
  variable.encoding.packed = true;
  variable.encoding.packing = {.scale = scale, .offset = offset};
  if (!is_integer(variable.dtype)) return;
  if (scale != 1) variable.step = std::abs(scale);
  // Shifted by a whole number, they are still integers.
  if (scale != 1 || offset != std::trunc(offset)) variable.dtype = DType::f64;
}

}  // namespace

double Number::value() const { return stored_value(type, bits); }

std::vector<Number> numbers_of(const Object& object, std::string_view name) {
  const Attribute* attribute = object.attribute(name);
  if (attribute == nullptr || attribute->values.size() != 1) return {};
  const Variable& values = attribute->values[0];
  if (!is_plain_number(values) || element_count(values.shape) == 0) return {};
  std::vector<Number> numbers(element_count(values.shape));
  const std::unique_ptr<Cursor> cursor = values.open();
  cursor->load(Box::whole(values.shape));
  for (Number& number : numbers)
    number = {values.dtype, stored_bits(values.encoding, cursor->next(1), 0)};
  return numbers;
}

void apply_conventions(Object& object) {
  for (Attribute& attribute : object.attributes) {
    const std::string& all = attribute.characters;
    if (!all.empty()) attribute.text = all.substr(0, all.find_last_not_of('\0') + 1);
  }
  if (!is_array_of_numbers(object)) {
    // The fill values of text and compounds are compared as the data that they are.
    if (!object.variables.empty()) remove_attribute(object, "_FillValue");
    return;
  }
  Variable& variable = object.variables[0];
  try {
    apply_masks(object, variable);
    apply_packing(object, variable);
  } catch (const Error& error) {
    variable.error = error.what();
  }
}

std::uint64_t fill_bits(const Object& object, const Variable& variable) {
  if (const std::string_view fill = object.text_of("_FillValue"); !is_array_of_numbers(object))
    return object.holds_characters && !fill.empty() ? static_cast<unsigned char>(fill[0]) : 0;
  const DType type = variable.encoding.type;
  const std::vector<Number> fill = numbers_of(object, "_FillValue");
  return (fill.empty() ? default_fill(type) : bits_equal_to(type, fill[0])).value_or(0);
}

}  // namespace repdiff::netcdf
