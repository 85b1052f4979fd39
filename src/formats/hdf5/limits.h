// What a damaged file can declare is bounded here, above anything real.
#pragma once

#include <cstddef>
#include <cstdint>

#include "model/error.h"

namespace repdiff::hdf5 {

constexpr std::uint64_t kMiB = std::uint64_t{1} << 20;
constexpr std::uint64_t kGiB = std::uint64_t{1} << 30;

constexpr std::size_t kMaxGroupNesting = 256;
constexpr int kMaxTypeNesting = 32;
constexpr int kMaxVirtualNesting = 16;

// One string, or one record of a compound.
constexpr std::uint64_t kMaxElementBytes = 256 * kMiB;
constexpr std::uint64_t kMaxAttributeBytes = 256 * kMiB;
constexpr std::uint64_t kMaxChunkBytes = 4 * kGiB;

// For the text that one cursor holds at a time.
inline void check_text_size(std::uint64_t bytes) {
  if (bytes > kGiB) throw Error("more than 1 GiB of text would have to be held at once");
}

// Data that was never written takes time to compare and no room in the file. A file may declare
// this much of it, and kMaxExpansion bytes more for each byte of its own.
constexpr std::uint64_t kMaxUnwrittenBytes = 64 * kGiB;
constexpr std::uint64_t kMaxExpansion = 4096;
// Looking for a chunk takes about as long as comparing this many bytes.
constexpr std::uint64_t kChunkLookupBytes = 16384;

constexpr double unwritten_allowance(std::uint64_t file_size) {
  return static_cast<double>(kMaxUnwrittenBytes) + static_cast<double>(file_size) * kMaxExpansion;
}

}  // namespace repdiff::hdf5
