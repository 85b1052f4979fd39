#include "support/scratch.h"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace repdiff::test {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "repdiff-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  directory_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  std::ofstream out(path(name), std::ios::binary);
  if (!(out << bytes << std::flush)) throw std::runtime_error("cannot write " + path(name));
  return path(name);
}

std::string file_bytes(const std::filesystem::path& path) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream in(path, std::ios::binary);
  if (!in.read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    throw std::runtime_error("cannot read " + path.string());
  }
  return bytes;
}

std::filesystem::path extra_data() {
  const char* folder = std::getenv("REPDIFF_EXTRA_DATA");
  if (folder == nullptr || *folder == '\0')
    throw std::runtime_error("REPDIFF_EXTRA_DATA is not set");
  return folder;
}

}  // namespace repdiff::test
