#include "formats/io/fault.h"

#include <unistd.h>

#include <array>
#include <utility>

#include "formats/io/input_file.h"

namespace repdiff {
namespace {

thread_local const char* file_being_read = nullptr;

}  // namespace

ReadingScope::ReadingScope(const std::string& file_name)
    : outer_(std::exchange(file_being_read, file_name.c_str())) {}

ReadingScope::~ReadingScope() { file_being_read = outer_; }

void die_reading(const char* cause) {
  std::array<char, 4096> line{};
  std::size_t length = 0;
  const auto append = [&](const char* text) {
    for (; *text != '\0' && length + 1 < line.size(); ++text) {
      line[length++] = static_cast<unsigned char>(*text) < ' ' ? '?' : *text;
    }
  };
  append("repdiff: ");
  if (file_being_read != nullptr) {
    append(file_being_read);
    append(": ");
  }
  append(cause);
  line[length++] = '\n';
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, line.data(), length);
  InputFile::remove_temporary_files();
  ::_exit(2);
}

}  // namespace repdiff
