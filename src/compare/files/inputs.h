// The files that are compared with one another, open at the same time.
#pragma once

#include <string>
#include <vector>

#include "compare/files/party.h"
#include "compare/scope/scope.h"
#include "compare/tiles/team.h"

namespace repdiff {

struct FileSet {
  std::string a;
  std::vector<std::string> others;
  // Empty for none.
  std::string truth{};
};

class Inputs {
 public:
  // Throws Error only if the processes of the team find different files.
  Inputs(const FileSet& names, const Scope& scope, Team* team);

  // Each of the others is in one.
  const std::vector<Party>& parties() const { return parties_; }

  // A file that was written to meanwhile gets a failure.
  void close(Team* team);

 private:
  std::vector<Opened*> all();
  void check_seen_alike(Team* team);

  std::vector<Party> parties_;
};

}  // namespace repdiff
