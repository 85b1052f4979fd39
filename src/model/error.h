#pragma once

#include <new>
#include <stdexcept>

namespace repdiff {

// Something could not be compared. Readers state only the cause; whoever called them adds the names
// of the file and the variable.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A std::bad_alloc that says so in words, wherever it is caught.
class OutOfMemory : public std::bad_alloc {
 public:
  const char* what() const noexcept override { return "the machine ran out of memory"; }
};

}  // namespace repdiff
