// What torch.save writes: a pickle, and the storages that its tensors view. They are the members of
// a ZIP archive, or in the legacy format follow one another.
#pragma once

#include <memory>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"

namespace repdiff {

bool is_pytorch(const InputFile& file);

// Of a file that may be sound but is not understood, it gives only `why_untyped`.
Dataset read_pytorch(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
