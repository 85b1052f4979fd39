// The objects of a pickle that are arrays: tensors, storages, and NumPy's arrays and scalars.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/io/stored_array.h"
#include "formats/pytorch/pickle.h"

namespace repdiff::pytorch {

// `size` bytes from `offset`.
struct Storage {
  OpenBytes bytes;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool big_endian = false;
  bool is_in_memory = false;
};
using Storages = std::map<std::string, Storage>;

// What a persistent id says of a storage.
struct StorageId {
  std::string key;
  std::string device;
  std::string_view type;
  std::uint64_t count;
  std::uint64_t size;
};

// Nothing if the object is something else. Throws Unsupported for an unknown kind of storage.
std::optional<StorageId> storage_id(const Object& object);

struct View {
  // As "float32". It must match where the elements are only bytes.
  std::string type;
  Element element;
  bool is_complex = false;
  Role role = Role::data;
  Storage storage{};
  Shape shape{};
  // In elements. Without strides it is dense and row-major.
  std::uint64_t start = 0;
  Shape strides{};
  // PyTorch may put off a change of sign.
  bool is_negated = false;
  bool is_conjugated = false;

  std::uint64_t element_size() const { return element.size * (is_complex ? 2 : 1); }
  // With elements that no limit applies to.
  View as_bytes() const;
  // Throws Error if it reaches past its storage.
  std::vector<Variable> variables(const std::string& name) const;
};

// Nothing unless all of the object is understood. A list of numbers is an array too.
std::optional<View> view_of(const Object& object, const Storages& storages);

}  // namespace repdiff::pytorch
