// A directory with a file for each layer reads best as one file with a variable for each.
#pragma once

#include <optional>
#include <span>

#include "model/result.h"

namespace repdiff {

// Whether it is an array without a name, and was compared.
bool is_layer(const FileResult& file);

// The layers among the files of one run as one file, each under its file's name; nothing unless
// there are several.
std::optional<FileResult> layers_as_file(const RunResult& run, std::span<const FileResult> files);

}  // namespace repdiff
