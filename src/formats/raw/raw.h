// Headerless arrays, whose layout the user supplies.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "dataset/dataset.h"
#include "formats/io/elements.h"
#include "formats/io/input_file.h"
#include "formats/raw/layout.h"

namespace repdiff {

struct RawLayout {
  std::optional<Element> type{};
  std::optional<Shape> shape{};
  std::uint64_t offset = 0;
  // These come before the type and the shape.
  std::vector<RecordLayout> records{};
  // Whether the type was given for this very file, as by its extension.
  bool is_declared = false;
  // Whether `type` holds even for a file whose extension gives another.
  bool overrules_extensions = false;

  // Whether the user says where in the file the values lie, and not just their type.
  bool places_values() const { return shape || offset > 0 || layout_for(records, "data"); }
};

// From a name such as "f32" or "i16be".
std::optional<Element> raw_type_named(std::string_view name);
std::string raw_type_name(const Element& type);

// The layout must have a type or parts for "data", and must account for every byte after its
// offset.
Dataset read_raw(const std::shared_ptr<const InputFile>& file, const RawLayout& layout);

}  // namespace repdiff
