// Ending the process without unwinding. The format libraries crash, abort or call exit() on some
// damaged files, which must end as any unreadable input does: with status 2 and the file's name.
// A failure anywhere else is repdiff's or the machine's, and is never put down to a file.
#pragma once

#include <array>
#include <climits>
#include <initializer_list>
#include <string>

namespace repdiff {

// Names the file that this thread is reading, for as long as it lives.
class ReadingScope {
 public:
  explicit ReadingScope(const std::string& file_name);
  ~ReadingScope();
  ReadingScope(const ReadingScope&) = delete;
  ReadingScope& operator=(const ReadingScope&) = delete;

 private:
  const char* outer_;
};

// Held around calls into a format library or a codec. It may be nested.
class LibraryCall {
 public:
  LibraryCall();
  ~LibraryCall();
  LibraryCall(const LibraryCall&) = delete;
  LibraryCall& operator=(const LibraryCall&) = delete;

  static bool is_active();
};

// Removes a file or a whole folder when it is destroyed, or when the process ends without
// unwinding.
class TemporaryPath {
 public:
  explicit TemporaryPath(std::string path);
  ~TemporaryPath();
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;

  const std::string& path() const { return path_; }
  // Leaves it in place after all.
  void keep();

 private:
  std::string path_;
  std::size_t slot_ = 0;
  bool is_kept_ = false;
};

// A file that ended a process. Both are C strings; `file` is empty if none did.
struct FileFault {
  // Whether a parent will read this. If so, die_reading() fills it in instead of printing.
  bool is_awaited;
  std::array<char, PATH_MAX> file;
  std::array<char, 4096> cause;
};

// Moves the fault and the list of temporary files into memory that forked children share. No
// TemporaryPath may exist yet. Null if there is no such memory.
FileFault* share_faults_with_children();

// All that follows is safe in a signal handler.

void remove_temporary_files();

// Whether there is less room left than the format libraries may need just to load.
bool is_memory_short();

// Prints the parts as one line, removes temporary files, and exits with status 2.
[[noreturn]] void die(std::initializer_list<const char*> parts);
// The same for a fault in a file.
[[noreturn]] void die_reading(const char* file, const char* cause);
// Blames the file that this thread is reading, unless the library failed for lack of memory.
[[noreturn]] void die_reading(const char* cause);

}  // namespace repdiff
