// Makes the lines of a fingerprint. The same values and metadata give the same lines in any format.
#pragma once

#include <span>
#include <string>

#include "dataset/dataset.h"
#include "formats/read_options.h"
#include "model/sketch.h"

namespace repdiff::fingerprint {

// Whether its values take little more room than a sketch, or say where the others lie.
bool is_kept_whole(const Variable& variable);

// `sketch` is null if it is kept whole.
std::string variable_line(const Variable& variable, const Sketch* sketch, bool is_implied = false);

// What comes before the lines of these variables.
std::string dataset_lines(const Dataset& dataset, std::span<const Variable* const> variables,
                          const ReadOptions& options);

// Whether it is short text, which is kept in place of all the above, so that it is read as ever.
bool is_kept_as_text(const Dataset& dataset);
std::string text_lines(const InputFile& file);

// A directory's lines are this, and then for each file that and its own.
std::string directory_line();
std::string file_line(const std::string& path);

}  // namespace repdiff::fingerprint
