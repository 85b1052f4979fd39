#include "formats/io/fault.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <memory>
#include <utility>

#include "formats/io/input_file.h"

namespace repdiff {
namespace {

thread_local const char* file_being_read = nullptr;

void (*last_resort)(const char*, const char*) = nullptr;

// Where a handler can run after a library has overflowed the thread's stack.
struct SignalStack {
  SignalStack() {
    stack_t current{};
    if (::sigaltstack(nullptr, &current) != 0 || (current.ss_flags & SS_DISABLE) == 0) return;
    constexpr std::size_t kSize = std::size_t{1} << 16;
    memory = std::make_unique_for_overwrite<char[]>(kSize);
    const stack_t ours{.ss_sp = memory.get(), .ss_flags = 0, .ss_size = kSize};
    ::sigaltstack(&ours, nullptr);
  }
  ~SignalStack() {
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (memory) ::sigaltstack(&none, nullptr);
  }

  std::unique_ptr<char[]> memory;
};

}  // namespace

ReadingScope::ReadingScope(const std::string& file_name)
    : outer_(std::exchange(file_being_read, file_name.c_str())) {
  thread_local const SignalStack stack;
}

ReadingScope::~ReadingScope() { file_being_read = outer_; }

void set_last_resort(void (*handler)(const char* file, const char* cause)) {
  last_resort = handler;
}

void die_reading(const char* cause) { die_reading(file_being_read, cause); }

void die_reading(const char* file, const char* cause) {
  if (last_resort != nullptr && file != nullptr) last_resort(file, cause);
  std::array<char, 4096> line{};
  std::size_t length = 0;
  const auto append = [&](const char* text) {
    for (; *text != '\0' && length + 1 < line.size(); ++text) {
      line[length++] = static_cast<unsigned char>(*text) < ' ' ? '?' : *text;
    }
  };
  append("repdiff: ");
  if (file != nullptr) {
    append(file);
    append(": ");
  }
  append(cause);
  line[length++] = '\n';
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, line.data(), length);
  InputFile::remove_temporary_files();
  ::_exit(2);
}

}  // namespace repdiff
