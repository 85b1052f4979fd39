// The variables of a saved object, named by the keys that lead to them.
#pragma once

#include "formats/pytorch/arrays.h"

namespace repdiff::pytorch {

// Throws Error or Unsupported.
Dataset flatten(const Object& root, const Storages& storages, std::uint64_t file_size);

}  // namespace repdiff::pytorch
