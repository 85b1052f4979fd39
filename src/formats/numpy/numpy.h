// NumPy's .npy files, and .npz archives of them.
#pragma once

#include <memory>
#include <optional>

#include "dataset/dataset.h"
#include "formats/io/elements.h"
#include "formats/io/input_file.h"

namespace repdiff {

bool is_npy(const InputFile& file);
bool is_npz(const InputFile& file);

// `given` is the user's type. It applies only where a header does not say what its elements are.
Dataset read_npy(const std::shared_ptr<const InputFile>& file, const std::optional<Element>& given);
Dataset read_npz(const std::shared_ptr<const InputFile>& file, const std::optional<Element>& given);

}  // namespace repdiff
