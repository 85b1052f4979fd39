// The names that repdiff knows, in all formats. Anything else is compared as a result.
#pragma once

#include <cstdint>
#include <string_view>

namespace repdiff {

enum class MetadataKind : std::uint8_t {
  unknown,
  encoding,             // ignored
  provenance,           // or description: a difference earns a note
  required_attributes,  // part of its variable, which is different if this is
  definition,           // see Role::definition
};

enum class Named : std::uint8_t { text_attribute, numeric_attribute, variable, column };

// Whether the text has one of the phrases between blanks, such as "cpu_time" in "CPU time (s)".
bool has_phrase(std::string_view text, std::string_view phrases);

// A global attribute's name starts with "@".
MetadataKind metadata_kind(std::string_view name, Named named, std::string_view text = {});

}  // namespace repdiff
