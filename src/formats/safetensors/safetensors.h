// Safetensors: the length of a JSON header, the header, and dense little-endian tensors.
#pragma once

#include <memory>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"

namespace repdiff {

bool is_safetensors(const InputFile& file);

// The tensors must account for every byte after the header.
Dataset read_safetensors(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
