// A - B as a NetCDF file, for the variables that differ.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "adapt/pair.h"
#include "model/result.h"
#include "options/settings.h"

namespace repdiff {

// A file that starts out empty. Both throw Error.
struct RandomAccessOutput {
  // Fills it with so many zeros.
  std::function<void(std::uint64_t size)> allocate;
  // Called from many threads at once.
  std::function<void(std::uint64_t offset, std::span<const std::byte>)> write;
};

// Reads the variables again that differ by `result`, which must not be an error. Throws Error.
void write_difference(const Pair& pair, const FileResult& result, Resources resources,
                      const RandomAccessOutput& output);

// Whether write_difference() made this file, and no tool has added its history since.
bool holds_difference(const std::string& path);

}  // namespace repdiff
