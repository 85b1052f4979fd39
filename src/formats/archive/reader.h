// The part that calls the libraries, and so is a module.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "formats/io/input_file.h"
#include "formats/io/module.h"
#include "model/error.h"

namespace repdiff::packed {

enum class Codec : std::uint8_t { none, gzip, bzip2, xz, zstd };

inline Codec codec_of(const InputFile& file) {
  const std::string start = file.read_some(0, 10);
  if (start.starts_with("\x1f\x8b\x08")) return Codec::gzip;
  // A block, or the end of an empty stream.
  if (start.starts_with("BZh") && (start.ends_with("1AY&SY") || start.ends_with("\27rE8P\x90")))
    return Codec::bzip2;
  if (start.starts_with("\3757zXZ")) return Codec::xz;
  // pzstd starts with a skippable frame.
  if (start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("P*M\x18")) return Codec::zstd;
  return Codec::none;
}

// Each call gives the next bytes, and none at the end. Throws Error unless the file is a series of
// whole streams whose checksums agree.
InputFile::NextBytes decompress(const InputFile& file, Codec codec);

bool unpack(const InputFile& file, Codec codec, const std::string& folder);

struct Reader {
  decltype(&packed::decompress) decompress;
  decltype(&packed::unpack) unpack;
};

inline const Reader& reader() {
  static const auto* const entry = module_entry<const Reader>("archive");
  return *entry;
}

// Deflate cannot reach this ratio.
inline void check_expansion(const InputFile& file, std::uint64_t bytes) {
  if (bytes > std::max(std::uint64_t{256} << 20, 1100 * file.size())) {
    throw Error(
        "it expands to more than 256 MiB and 1,100 times its size; if that is right, unpack it "
        "first");
  }
}

}  // namespace repdiff::packed
