// The format libraries crash, abort or call exit() on some damaged files. That must end as any
// other unreadable input does: with status 2 and the file's name.
#pragma once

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

// Prints the file's name and `cause`, and ends the process with status 2 without unwinding, which
// could leave a library's locks held. Safe in a signal handler.
[[noreturn]] void die_reading(const char* cause);
// The same for a file that the caller names.
[[noreturn]] void die_reading(const char* file, const char* cause);

// Has die_reading call this first, if it knows the file. It must be safe in a signal handler.
void set_last_resort(void (*handler)(const char* file, const char* cause));

}  // namespace repdiff
