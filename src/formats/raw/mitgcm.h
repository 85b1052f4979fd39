// MITgcm's x.data is a raw array, which x.meta beside it describes.
#pragma once

#include <memory>
#include <optional>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"

namespace repdiff {

// Returns nothing unless the file is such an x.data. Throws Error if its x.meta does not fit it.
std::optional<Dataset> read_mitgcm(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
