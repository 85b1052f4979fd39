// Makes sure that the process ends only with status 0, 1 or 2, and never with 0 by accident.
#pragma once

#include <string_view>

namespace repdiff {

// Turns crashes, and a library's own call to exit(), into status 2 with the name of the file being
// read. A closed pipe or a full disk becomes an error of the write.
void guard_process();

// Throws Error unless all of it is written.
void write_output(std::string_view text);

// "repdiff: ..." on standard error, made printable.
void write_complaint(std::string_view text);

// Skips the libraries' clean-up, which can take longer than a comparison.
[[noreturn]] void leave(int status);

}  // namespace repdiff
