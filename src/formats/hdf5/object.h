// Groups and arrays as HDF5 and NetCDF files hold them, before their attributes are interpreted.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/dataset.h"

namespace repdiff::hdf5 {

struct Attribute {
  std::string name;
  // If it holds strings.
  std::optional<std::string> text{};
  // Otherwise: one variable without a name, or one per member, named ".member".
  std::vector<Variable> values{};
  // If set, its absence from one file is only noted.
  bool is_optional = false;
  // All of a string of fixed length. HDF5 stops at a NUL, but NetCDF reads on.
  std::string characters{};
};

// An attribute of one element is a scalar, since NetCDF cannot tell the two apart.
inline Shape attribute_shape(const Shape& shape) {
  return element_count(shape) == 1 ? Shape() : shape;
}

struct Unwritten {
  enum class Amount : std::uint8_t { none, part, all };
  Amount amount = Amount::none;
  // The file gives no fill value to read in its place.
  bool undefined = false;
  // Which part is unwritten, if only a part is and it has no fill value.
  std::string part;
  // How much will be compared that takes no room in the file.
  double bytes = 0;
};

struct Object {
  // Without a leading slash; empty for the root.
  std::string path;
  // One for each member of an array's type. A group has none.
  std::vector<Variable> variables;
  // The one variable holds single characters, as u8, and its last axis spells strings.
  bool holds_characters = false;
  std::vector<Attribute> attributes;
  Unwritten unwritten;
  std::string note;

  const Attribute* attribute(std::string_view name) const {
    for (const Attribute& candidate : attributes) {
      if (candidate.name == name) return &candidate;
    }
    return nullptr;
  }

  // Empty if there is no such attribute, or it is not text.
  std::string_view text_of(std::string_view name) const {
    const Attribute* found = attribute(name);
    return found != nullptr && found->text ? std::string_view(*found->text) : std::string_view();
  }
};

inline std::string child_path(const std::string& group, std::string_view name) {
  return group + (group.empty() ? "" : "/") + std::string(name);
}

inline std::string_view last_component(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline std::string parent_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

// Some conventions keep a count as a dimension that no variable has.
inline Attribute unused_dimension(std::string_view name, std::uint64_t length) {
  return {"dimension " + std::string(name), std::to_string(length), {}, true};
}

inline Variable unreadable(std::string name, std::string cause) {
  Variable variable;
  variable.name = std::move(name);
  variable.error = std::move(cause);
  return variable;
}

}  // namespace repdiff::hdf5
