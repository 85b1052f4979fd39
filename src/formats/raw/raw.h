// Headerless arrays, whose layout the user supplies.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/io/elements.h"
#include "formats/io/input_file.h"
#include "formats/variable.h"

namespace repdiff {

struct RawLayout {
  std::optional<Element> type{};
  std::optional<Shape> shape{};
  std::uint64_t offset = 0;
  // Whether `type` holds even for a file whose extension gives another.
  bool overrules_extensions = false;
};

// From a name such as "f32" or "i16be".
std::optional<Element> raw_type_named(std::string_view name);
std::string raw_type_name(const Element& type);

// The layout must have a type, and must account for every byte after its offset.
Contents read_raw(const std::shared_ptr<const InputFile>& file, const RawLayout& layout);

}  // namespace repdiff
