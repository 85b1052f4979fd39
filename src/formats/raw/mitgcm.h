// MITgcm's x.data is a raw array, which x.meta beside it describes.
#pragma once

#include <memory>
#include <optional>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"

namespace repdiff {

// Nothing unless the file has such a name and such a companion. Throws Error if they do not fit.
std::optional<Dataset> read_mitgcm(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
