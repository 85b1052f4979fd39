// Hands a fuzzer's bytes to a reader that reads only files.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

#include "formats/io/input_file.h"

namespace repdiff::fuzz {

inline std::shared_ptr<const InputFile> file_holding(const std::uint8_t* bytes, std::size_t size) {
  static const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("repdiff-fuzz-" + std::to_string(::getpid()));
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes), static_cast<std::streamsize>(size));
  auto file = std::make_shared<const InputFile>(path);
  std::filesystem::remove(path);
  return file;
}

}  // namespace repdiff::fuzz
