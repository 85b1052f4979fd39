// Reads fingerprints. Failures throw Error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"
#include "formats/read_options.h"

namespace repdiff::fingerprint {

enum class Kind : std::uint8_t { none, dataset, text, directory };
// What the file is a fingerprint of, by its start.
Kind kind_of(const InputFile& file);

struct Content {
  Dataset dataset;
  // In place of that, for short text.
  std::optional<std::string> text;
  std::string extension;
};
// For the fingerprint of one file.
Content read(std::string_view text, const ReadOptions& options = {});

// For that of a directory: the path of each file, and a fingerprint of it alone.
std::vector<std::pair<std::string, std::string>> files_in(std::string_view text);
// Writes those into an empty folder.
void unpack(const InputFile& file, const std::filesystem::path& folder);

}  // namespace repdiff::fingerprint
