#include "formats/io/companion.h"

#include <filesystem>

#include "formats/archive/reader.h"
#include "formats/io/mount.h"
#include "model/inner_name.h"

namespace repdiff {
namespace {

std::string path_beside(const InputFile& owner, const std::string& name) {
  return (std::filesystem::path(".") / local_path(owner.name())).parent_path() / name;
}

}  // namespace

std::optional<std::string> find_companion(const InputFile& owner, const std::string& name) {
  const std::string path = path_beside(owner, name);
  std::error_code absent;
  if (std::filesystem::exists(path, absent)) return path;
  for (const std::string_view suffix : kCompressedSuffixes) {
    std::string compressed = path + std::string(suffix);
    if (std::filesystem::exists(compressed, absent)) return compressed;
  }
  return std::nullopt;
}

std::shared_ptr<const InputFile> open_companion(const InputFile& owner, const std::string& name) {
  const std::string path = find_companion(owner, name).value_or(path_beside(owner, name));
  if (leaves_archive(owner.name(), path)) throw Error("it is not in the archive");
  // Opening a pipe would wait for a writer.
  if (std::error_code absent; std::filesystem::is_fifo(path, absent))
    throw Error("it is not a regular file");
  auto stored = std::make_shared<const InputFile>(path);
  if (inner_name(path) == path) return stored;
  const packed::Codec codec = packed::codec_of(*stored);
  if (codec == packed::Codec::none) return stored;
  auto expanded = std::make_shared<InputFile>(path, packed::reader().decompress(*stored, codec));
  stored->check_unchanged();
  // There may be more of these than can be noted for removal after a crash.
  expanded->unlink_copy();
  return expanded;
}

bool holds_macos_attributes(const std::string& path) try {
  return std::string_view(path).substr(path.rfind('/') + 1).starts_with("._") &&
         InputFile(path).read_some(0, 4) == std::string_view("\0\5\26\7", 4);
} catch (const Error&) {
  // Reading it as a result reports the cause.
  return false;
}

}  // namespace repdiff
