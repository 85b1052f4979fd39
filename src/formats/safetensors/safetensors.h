// Safetensors: the length of a JSON header, the header, and dense little-endian tensors.
#pragma once

#include <memory>

#include "formats/io/input_file.h"
#include "formats/variable.h"

namespace repdiff {

bool is_safetensors(const InputFile& file);

// The tensors must account for every byte after the header.
Contents read_safetensors(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
