#include "formats/raw/raw.h"

#include <fmt/format.h>

#include "formats/io/stored_array.h"
#include "model/text.h"

namespace repdiff {
namespace {

Shape checked_shape(std::uint64_t file_size, const RawLayout& layout) {
  if (layout.offset > 0 && layout.offset >= file_size) {
    throw Error(fmt::format("--offset {} leaves nothing of its {}", layout.offset,
                            count_text(file_size, "byte")));
  }
  const std::uint64_t bytes = file_size - layout.offset;
  const DType type = layout.type->type;
  const std::string held =
      count_text(bytes, "byte") + (layout.offset > 0 ? " after the offset" : "");
  if (bytes % size_of(type) != 0) {
    throw Error(fmt::format(
        "its size, {}, is not a whole number of {} values: it is truncated, or --dtype or "
        "--offset is wrong",
        held, name_of(type)));
  }
  const std::uint64_t count = bytes / size_of(type);
  if (layout.shape && element_count(*layout.shape) != count) {
    throw Error(fmt::format(
        "--shape {} needs {} of {}, but its {} hold {}", shape_text(*layout.shape),
        count_text(element_count(*layout.shape), "value"), name_of(type), held, count_text(count)));
  }
  return layout.shape.value_or(Shape{count});
}

}  // namespace

std::optional<Encoding> raw_type_named(std::string_view name) {
  const bool big_endian = name.ends_with("be");
  if (big_endian || name.ends_with("le")) name.remove_suffix(2);
  const std::optional<DType> type = dtype_named(name);
  if (!type || *type == DType::text) return std::nullopt;
  return Encoding{.type = *type, .big_endian = big_endian};
}

Contents read_raw(const std::shared_ptr<const InputFile>& file, const RawLayout& layout) {
  const Element element = Element::number(layout.type.value().type, layout.type->big_endian);
  Contents contents;
  contents.format = "raw";
  contents.bare = true;
  contents.variables.push_back(
      variable_in(file, "data", {element, checked_shape(file->size(), layout), layout.offset}));
  return contents;
}

}  // namespace repdiff
