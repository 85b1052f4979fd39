// Reads arrays from a run of bytes: a file, memory, or what a decoder makes.
#pragma once

#include <functional>
#include <memory>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"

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

// A cursor on either of these readers avoids copying where it can.
ReadBytes reader_of(std::shared_ptr<const InputFile> file);
ReadBytes reader_of(const void* memory, std::shared_ptr<const void> owner);

// The cursor takes blocks of any length. `read` may overwrite Buffer::kSlack bytes after `into`.
std::unique_ptr<Cursor> open_flat(ReadBytes read, FlatLayout layout);

}  // namespace repdiff
