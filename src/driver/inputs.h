// The files that are compared with one another, open at the same time.
#pragma once

#include <string>
#include <vector>

#include "adapt/adapt.h"
#include "execute/communicator.h"
#include "options/scope.h"

namespace repdiff {

struct FileSet {
  std::string a;
  std::vector<std::string> others;
  // Empty for none.
  std::string truth{};
};

// Each of the others is in one party. Throws Error only if the processes of the team find different
// files.
std::vector<Party> open_inputs(const FileSet& names, const Scope& scope,
                               Communicator* communicator);

// A file that was written to meanwhile gets a failure.
void close_inputs(std::vector<Party>& parties, Communicator* communicator);

}  // namespace repdiff
