// A sharded checkpoint: a JSON index that says which file beside it holds each tensor. The shards
// are safetensors or PyTorch's files.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"

namespace repdiff {

// "model.safetensors" for "model.safetensors.index.json"; empty if the path is not an index's.
std::string unsharded_path(const std::string& path);

bool is_shard_index(const InputFile& file);

// Relative to the index's folder, each once. Throws Error.
std::vector<std::string> shard_names(const InputFile& index);

// All shards as one list of tensors. Index and shards must name the same ones.
Dataset read_shards(const std::shared_ptr<const InputFile>& index);

}  // namespace repdiff
