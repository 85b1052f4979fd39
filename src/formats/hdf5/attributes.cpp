#include "formats/hdf5/attributes.h"

#include <algorithm>

#include "formats/hdf5/datatype.h"
#include "formats/hdf5/limits.h"
#include "formats/hdf5/metadata.h"
#include "formats/hdf5/value_text.h"
#include "formats/hdf5/watchdog.h"
#include "formats/io/memory_variable.h"

namespace repdiff::hdf5 {
namespace {

std::string joined(std::vector<std::string> texts) {
  if (texts.size() == 1) return std::move(texts[0]);
  std::string all;
  for (const std::string& text : texts) all += (all.empty() ? "" : ", ") + in_quotes(text);
  return all;
}

Variable in_memory(const Field& field, const Shape& shape, FieldValues values) {
  Variable variable = describe_field(field, "", shape);
  variable.shape = attribute_shape(variable.shape);
  variable.open =
      variable.dtype == DType::text
          ? texts_in_memory("", variable.shape, std::move(values.texts)).open
          : numbers_in_memory("", variable.dtype, variable.shape, std::move(values.numbers)).open;
  return variable;
}

void read_values(const File& file, hid_t object, Attribute& out) {
  constexpr std::string_view kAction = "read the attribute";
  const Id attribute(H5Aopen(object, out.name.c_str(), H5P_DEFAULT), kAction);
  const Id type_id(H5Aget_type(attribute), kAction);
  const Id space(H5Aget_space(attribute), kAction);
  const std::shared_ptr<const Datatype> type = describe_type(type_id);
  const Shape shape = attribute_shape(shape_of(space));
  const std::uint64_t count = element_count(shape);
  if (count > kMaxAttributeBytes / type->size) throw Error("the attribute is larger than 256 MiB");

  std::vector<std::byte> records(count * type->size);
  std::optional<Watchdog> watchdog;
  if (type->is_indirect())
    watchdog.emplace(*file.input(), Watchdog::seconds_for(*file.input(), count));
  std::optional<Reclaimer> reclaimer;
  if (count > 0) {
    check(H5Aread(attribute, type_id, records.data()), kAction);
    if (type->is_indirect()) reclaimer.emplace(type_id, space, records.data());
  }
  for (const Field& field : fields_of(type)) {
    FieldValues values = extract_field(field, file, records.data(), type->size, count);
    if (type->is_string()) {
      out.text = joined(std::move(values.texts));
      if (type->kind == Datatype::Kind::string && count == 1)
        out.characters.assign(reinterpret_cast<const char*>(records.data()), records.size());
    } else {
      out.values.push_back(in_memory(field, shape, std::move(values)));
    }
  }
}

herr_t add_name(hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* attributes) {
  static_cast<std::vector<Attribute>*>(attributes)->push_back({name});
  return 0;
}

}  // namespace

std::vector<Attribute> read_attributes(const File& file, hid_t object) {
  std::vector<Attribute> attributes;
  // HDF5 1.10 crashes when it lists an attribute that it cannot decode, but a search fails cleanly.
  if (H5Aexists(object, "\x01") < 0 ||
      H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add_name, &attributes) < 0) {
    return {
        {"*", std::nullopt, {unreadable("", "cannot list the attributes: " + failure_cause())}}};
  }
  std::ranges::sort(attributes, {}, &Attribute::name);
  // The only bookkeeping attributes that are needed name NetCDF's dimensions. DIMENSION_LIST is
  // slow to read, so it is the last resort.
  const bool has_identifiers =
      std::ranges::count(attributes, "_Netcdf4Coordinates", &Attribute::name) > 0;
  for (Attribute& attribute : attributes) {
    try {
      const bool needed = !is_bookkeeping(attribute.name) ||
                          attribute.name.starts_with("_Netcdf4") ||
                          (attribute.name == "DIMENSION_LIST" && !has_identifiers);
      if (needed) read_values(file, object, attribute);
    } catch (const Error& error) {
      attribute.values = {unreadable("", error.what())};
    }
  }
  return attributes;
}

}  // namespace repdiff::hdf5
