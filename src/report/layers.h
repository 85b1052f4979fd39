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

// The worst file that has layers in a known order, or a directory of them as one file.
std::optional<FileResult> ordered_layers_of(const RunResult& run);

// As entry_text(); empty if error enters nowhere that is known.
std::string entry_text(const RunResult& run);

}  // namespace repdiff
