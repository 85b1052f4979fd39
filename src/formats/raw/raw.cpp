#include "formats/raw/raw.h"

#include <fmt/format.h>

#include "formats/io/stored_array.h"
#include "model/text.h"

namespace repdiff {
namespace {

// Its 80 bits are padded to 16 bytes, as on x86-64.
constexpr Element kLongDouble{Element::Kind::x87, 16, DType::f128};
constexpr std::string_view kLongDoubleName = "f80";

Shape checked_shape(std::uint64_t file_size, const RawLayout& layout) {
  const std::uint64_t bytes = file_size - layout.offset;
  const Element& type = layout.type.value();
  const std::string held =
      count_text(bytes, "byte") + (layout.offset > 0 ? " after the offset" : "");
  if (bytes % type.size != 0) {
    throw Error(fmt::format(
        "its size, {}, is not a whole number of {} values: it is truncated, or --dtype or "
        "--offset is wrong",
        held, raw_type_name(type)));
  }
  const std::uint64_t count = bytes / type.size;
  if (layout.shape && element_count(*layout.shape) != count) {
    throw Error(fmt::format("--shape {} needs {} of {}, but its {} hold {}",
                            shape_text(*layout.shape),
                            count_text(element_count(*layout.shape), "value"), raw_type_name(type),
                            held, count_text(count)));
  }
  return layout.shape.value_or(Shape{count});
}

}  // namespace

std::optional<Element> raw_type_named(std::string_view name) {
  const bool big_endian = name.ends_with("be");
  if (big_endian || name.ends_with("le")) name.remove_suffix(2);
  if (name == kLongDoubleName && !big_endian) return kLongDouble;
  const std::optional<DType> type = dtype_named(name);
  if (!type || *type == DType::text) return std::nullopt;
  return Element::number(*type, big_endian);
}

std::string raw_type_name(const Element& type) {
  if (type.kind == Element::Kind::x87) return std::string(kLongDoubleName);
  return std::string(name_of(type.dtype)) + (type.big_endian ? "be" : "");
}

Dataset read_raw(const std::shared_ptr<const InputFile>& file, const RawLayout& layout) {
  Dataset dataset;
  dataset.format = "raw";
  dataset.left_out.bytes = layout.offset;
  if (layout.offset > 0 && layout.offset >= file->size()) {
    throw Error(fmt::format("--offset {} leaves nothing of its {}", layout.offset,
                            count_text(file->size(), "byte")));
  }
  if (const RecordLayout* parts = layout_for(layout.records, "data")) {
    dataset.variables =
        lay_out("data", *parts, {layout.offset, file->size() - layout.offset}, reader_of(file));
  } else {
    dataset.variables.push_back(variable_in(
        file, "data", {layout.type.value(), checked_shape(file->size(), layout), layout.offset}));
    if (!layout.is_declared && !layout.shape) dataset.variables[0].typing = Typing::assumed;
  }
  dataset.is_unnamed = dataset.variables.size() == 1;
  dataset.keep_order = true;
  return dataset;
}

}  // namespace repdiff
