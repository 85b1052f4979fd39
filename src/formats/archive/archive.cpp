#include "formats/archive/archive.h"

#include "formats/archive/reader.h"
#include "formats/io/module.h"
#include "formats/numpy/zip_directory.h"
#include "model/inner_name.h"
#include "model/text.h"

namespace repdiff {
namespace {

using packed::Codec;

const packed::Reader& archive_reader() {
  static const auto* const reader = module_entry<const packed::Reader>("archive");
  return *reader;
}

bool starts_as_tar(std::string_view start) {
  using namespace std::string_view_literals;
  const std::string_view magic = start.substr(std::min<std::size_t>(start.size(), 257));
  return magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv);
}

bool is_named_zip(const InputFile& file) {
  return lower_case(file.name()).ends_with(".zip") && file.read_some(0, 4) == "PK\3\4";
}

Codec codec_of(const InputFile& file) {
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

}  // namespace

bool is_compressed(const InputFile& file) { return codec_of(file) != Codec::none; }

std::shared_ptr<const InputFile> decompressed(const InputFile& file) {
  return std::make_shared<InputFile>(file.name(),
                                     archive_reader().decompress(file, codec_of(file)));
}

bool is_archive(const InputFile& file) {
  if (!is_compressed(file)) return is_named_zip(file) || starts_as_tar(file.read_some(0, 512));
  try {
    const InputFile::NextBytes next = archive_reader().decompress(file, codec_of(file));
    const std::span<const std::byte> start = next();
    return starts_as_tar({reinterpret_cast<const char*>(start.data()), start.size()});
  } catch (const Error&) {
    // Whichever way it is then read, that reports the cause.
    return inner_name(file.name()).ends_with(".tar") || file.name().ends_with(".tgz");
  }
}

void unpack_archive(const InputFile& file, const std::string& folder) {
  // libarchive passes over bytes that belong to no member.
  if (is_named_zip(file)) numpy::zip_members(file);
  archive_reader().unpack(file, codec_of(file), folder);
}

}  // namespace repdiff
