// Makes sure that the process ends only with status 0, 1 or 2, and never with 0 by accident.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace repdiff {

// Turns crashes, and a library's own call to exit(), into status 2 with a message. A closed pipe or
// a full disk becomes an error of the write.
void guard_process();

// Makes threads give large buffers back to the system, where each would keep its own for reuse.
void release_freed_buffers();

// Forks, so that a file which crashes its library costs only its own result. The parent waits, and
// forks again after each such crash; it never returns. Each child returns the files that ended
// earlier ones, with the causes. Must be called before any thread is started.
std::map<std::string, std::string> fork_worker();

// After a failure: says so if the machine has run out of memory or threads, since a reader's own
// message may have suspected a file.
void report_shortage();

// Throws Error unless all of it is written.
void write_output(std::string_view text);

// "repdiff: ..." on standard error, made printable.
void write_diagnostic(std::string_view text);

// Skips the libraries' clean-up, which can take longer than a comparison.
[[noreturn]] void leave(int status);

}  // namespace repdiff
