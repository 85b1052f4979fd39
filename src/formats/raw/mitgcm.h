// MITgcm's x.data is a raw array, which x.meta beside it describes.
#pragma once

#include <memory>
#include <optional>

#include "formats/io/input_file.h"
#include "formats/variable.h"

namespace repdiff {

// Nothing unless the file has such a name and such a companion. Throws Error if they do not fit.
std::optional<Contents> read_mitgcm(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
