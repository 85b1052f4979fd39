#include "dataset/fault.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

namespace repdiff {
namespace {

thread_local const char* file_being_read = nullptr;
thread_local int library_depth = 0;

// Fixed in size, because signal handlers and a parent process read it.
struct ExitRecords {
  static constexpr std::size_t kSlots = 256;
  enum State : char { kFree, kClaimed, kReady };

  std::array<std::atomic<State>, kSlots> states;
  std::array<std::array<char, PATH_MAX>, kSlots> temporary_paths;
  FileFault fault;
};

ExitRecords private_records;
ExitRecords* exit_records = &private_records;

template <std::size_t N>
void copy_text(const char* text, std::array<char, N>& to) {
  *::stpncpy(to.data(), text, N - 1) = '\0';
}

// When several threads fail at once, only the first returns from this.
void claim_exit() {
  static std::atomic_flag claimed;
  while (claimed.test_and_set()) ::pause();
}

// With system calls only, for signal handlers. Links are not followed.
bool remove_tree(int parent, const char* name) {
  if (::unlinkat(parent, name, 0) == 0) return true;
  const int folder = ::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return false;
  alignas(dirent64) std::array<char, 512> entries{};
  // Again until nothing is left, since a listing may skip entries while others are removed.
  for (bool has_removed = true; std::exchange(has_removed, false); ::lseek(folder, 0, SEEK_SET)) {
    for (long size = 0;
         (size = ::syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
      for (const char* at = entries.data(); at < entries.data() + size;) {
        const char* child = at + offsetof(dirent64, d_name);
        if (std::strcmp(child, ".") != 0 && std::strcmp(child, "..") != 0)
          has_removed |= remove_tree(folder, child);
        decltype(dirent64::d_reclen) length = 0;
        std::memcpy(&length, at + offsetof(dirent64, d_reclen), sizeof length);
        at += length;
      }
    }
  }
  ::close(folder);
  return ::unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

// Lets a signal handler run after a library has overflowed the thread's own stack.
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

LibraryCall::LibraryCall() { ++library_depth; }
LibraryCall::~LibraryCall() { --library_depth; }
bool LibraryCall::is_active() { return library_depth > 0; }

TemporaryPath::TemporaryPath(std::string path) : path_(std::move(path)) {
  for (; slot_ < ExitRecords::kSlots; ++slot_) {
    auto expected = ExitRecords::kFree;
    if (!exit_records->states[slot_].compare_exchange_strong(expected, ExitRecords::kClaimed))
      continue;
    copy_text(path_.c_str(), exit_records->temporary_paths[slot_]);
    exit_records->states[slot_] = ExitRecords::kReady;
    return;
  }
}

TemporaryPath::~TemporaryPath() {
  if (!is_kept_) remove_tree(AT_FDCWD, path_.c_str());
  if (slot_ < ExitRecords::kSlots) exit_records->states[slot_] = ExitRecords::kFree;
}

void TemporaryPath::keep() {
  is_kept_ = true;
  if (slot_ < ExitRecords::kSlots) exit_records->states[slot_] = ExitRecords::kClaimed;
}

FileFault* share_faults_with_children() {
  void* shared = ::mmap(nullptr, sizeof(ExitRecords), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return nullptr;
  exit_records = new (shared) ExitRecords;
  return &exit_records->fault;
}

void remove_temporary_files() {
  for (std::size_t slot = 0; slot < ExitRecords::kSlots; ++slot) {
    if (exit_records->states[slot] != ExitRecords::kReady) continue;
    remove_tree(AT_FDCWD, exit_records->temporary_paths[slot].data());
    exit_records->states[slot] = ExitRecords::kFree;
  }
}

bool is_memory_short() {
  constexpr std::size_t kProbe = std::size_t{256} << 20;
  void* probe = ::mmap(nullptr, kProbe, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return probe == MAP_FAILED || ::munmap(probe, kProbe) != 0;
}

void die(std::initializer_list<const char*> parts) {
  claim_exit();
  std::array<char, 4096> line{"repdiff: "};
  std::size_t length = std::strlen(line.data());
  for (const char* text : parts) {
    for (; *text != '\0' && length + 1 < line.size(); ++text)
      line[length++] = static_cast<unsigned char>(*text) < ' ' ? '?' : *text;
  }
  line[length++] = '\n';
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, line.data(), length);
  remove_temporary_files();
  ::_exit(2);
}

void die_reading(const char* file, const char* cause) {
  if (file == nullptr) die({cause});
  if (!exit_records->fault.is_awaited) die({file, ": ", cause});
  claim_exit();
  copy_text(cause, exit_records->fault.cause);
  copy_text(file, exit_records->fault.file);
  ::_exit(2);
}

void die_reading(const char* cause) {
  // One large request may fail where the other files could still be read.
  if (errno == ENOMEM) cause = "the machine has too little memory to read it";
  if (is_memory_short()) die({"the machine ran out of memory; try fewer --threads"});
  die_reading(file_being_read, cause);
}

}  // namespace repdiff
