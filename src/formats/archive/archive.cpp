#include "formats/archive/archive.h"

#include <array>
#include <cstdlib>

#include "formats/archive/reader.h"
#include "formats/numpy/zip_directory.h"
#include "model/inner_name.h"
#include "model/text.h"

namespace repdiff {
namespace {

using packed::Codec;
using packed::codec_of;

// The first block of tar's oldest format has no signature, and that of an empty archive is zeros.
bool is_bare_tar_block(std::string_view start) {
  constexpr std::size_t kBlock = 512;
  if (start.size() < kBlock) return false;
  std::string block(start.substr(0, kBlock));
  if (block.find_first_not_of('\0') == block.npos) return true;
  const unsigned long stated = std::strtoul(block.substr(148, 8).c_str(), nullptr, 8);
  unsigned long sum = 0;
  for (const char byte : block.replace(148, 8, 8, ' ')) sum += static_cast<unsigned char>(byte);
  return sum == stated;
}

bool is_named_tar(const InputFile& file) {
  const std::string name = lower_case(inner_name(file.name()));
  return std::ranges::any_of(std::array{".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst"},
                             [&](const char* extension) { return name.ends_with(extension); });
}

bool starts_as_tar(const InputFile& file, std::string_view start) {
  using namespace std::string_view_literals;
  const std::string_view magic = start.substr(std::min<std::size_t>(start.size(), 257));
  return magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv) ||
         (is_named_tar(file) && is_bare_tar_block(start));
}

bool is_named_zip(const InputFile& file) {
  return lower_case(file.name()).ends_with(".zip") && file.read_some(0, 4) == "PK\3\4";
}

}  // namespace

bool is_compressed(const InputFile& file) { return codec_of(file) != Codec::none; }

std::shared_ptr<const InputFile> decompressed(const InputFile& file) {
  return std::make_shared<InputFile>(file.name(),
                                     packed::reader().decompress(file, codec_of(file)));
}

bool is_archive(const InputFile& file) {
  if (!is_compressed(file))
    return is_named_zip(file) || starts_as_tar(file, file.read_some(0, 512));
  try {
    const InputFile::NextBytes next = packed::reader().decompress(file, codec_of(file));
    const std::span<const std::byte> start = next();
    return starts_as_tar(file, {reinterpret_cast<const char*>(start.data()), start.size()});
  } catch (const Error&) {
    // Whichever way it is then read, that reports the cause.
    return is_named_tar(file);
  }
}

bool unpack_archive(const InputFile& file, const std::string& folder) {
  // libarchive passes over bytes that belong to no member.
  if (is_named_zip(file)) numpy::zip_members(file);
  return packed::reader().unpack(file, codec_of(file), folder);
}

}  // namespace repdiff
