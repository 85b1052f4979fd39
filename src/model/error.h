#pragma once

#include <stdexcept>

namespace repdiff {

// Something could not be compared. Readers state only the cause; whoever called them adds the names
// of the file and the variable.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace repdiff
