// Files that belong to another: the pieces of a list, the shards of an index, a header.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "formats/io/input_file.h"

namespace repdiff {

// The local path of the file that `owner` calls `name`, or else of a compressed form of it; nothing
// if there is neither.
std::optional<std::string> find_companion(const InputFile& owner, const std::string& name);

// Expands it if it is compressed; its path() is still that of the stored file. Throws Error, also
// if `owner` lies in an archive and it does not.
std::shared_ptr<const InputFile> open_companion(const InputFile& owner, const std::string& name);

// Whether it is a file ._x, in which macOS keeps the extended attributes of x.
bool holds_macos_attributes(const std::string& path);

}  // namespace repdiff
