// Reads uncompressed arrays straight from the file, whatever format surrounds them.
#pragma once

#include <functional>
#include <memory>

#include "formats/io/input_file.h"
#include "formats/variable.h"

namespace repdiff {

struct FlatLayout {
  // Of the first element, in bytes.
  std::uint64_t offset = 0;
  // Bytes between neighbours along each axis; they may leave gaps, as between records.
  Shape strides;
  std::size_t element_size = 0;
};

// Fills `into` from a run of bytes, or throws Error. Each serves one thread.
using ReadBytes = std::function<void(std::uint64_t offset, std::span<std::byte> into)>;

ReadBytes reader_of(std::shared_ptr<const InputFile> file);

// These cursors take blocks of any length.
std::unique_ptr<Cursor> open_flat(ReadBytes read, FlatLayout layout);
std::unique_ptr<Cursor> open_flat(std::shared_ptr<const InputFile> file, FlatLayout layout);

}  // namespace repdiff
