// Compressed files, and tar and zip archives. Both are expanded into TMPDIR, since every format
// needs to seek.
#pragma once

#include <memory>
#include <string>

#include "formats/io/input_file.h"

namespace repdiff {

// With gzip, bzip2, xz or zstd.
bool is_compressed(const InputFile& file);

// A temporary file that has the same name(). Throws Error.
std::shared_ptr<const InputFile> decompressed(const InputFile& file);

// A tar archive, compressed or not, or a file named .zip: many formats are zip files inside.
bool is_archive(const InputFile& file);

// Writes the members into an empty folder, and nothing outside it. Returns whether the root is a
// member too, as "./". Throws Error.
bool unpack_archive(const InputFile& file, const std::string& folder);

}  // namespace repdiff
