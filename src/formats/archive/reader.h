// The part that calls the libraries, and so is a module.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "formats/io/input_file.h"
#include "model/error.h"

namespace repdiff::packed {

enum class Codec : std::uint8_t { none, gzip, bzip2, xz, zstd };

// Each call gives the next bytes, and none at the end. Throws Error unless the file is a series of
// whole streams whose checksums agree.
InputFile::NextBytes decompress(const InputFile& file, Codec codec);

void unpack(const InputFile& file, Codec codec, const std::string& folder);

struct Reader {
  decltype(&packed::decompress) decompress;
  decltype(&packed::unpack) unpack;
};

// Deflate cannot reach this ratio.
inline void check_expansion(const InputFile& file, std::uint64_t bytes) {
  if (bytes > std::max(std::uint64_t{256} << 20, 1100 * file.size())) {
    throw Error(
        "it expands to more than 256 MiB and 1,100 times its size; if that is right, unpack it "
        "first");
  }
}

}  // namespace repdiff::packed
