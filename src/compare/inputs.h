// The files that are compared with one another, open at the same time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/scope/scope.h"
#include "compare/tiles/team.h"
#include "formats/input.h"

namespace repdiff {

struct FileSet {
  std::string a;
  std::vector<std::string> others;
  // Empty for none.
  std::string truth{};
};

// A file, or why it cannot be read, starting with its name.
struct Opened {
  std::optional<Input> input;
  std::string failure;
};

// Names are renamed, raw arrays have taken the shapes that the other files suggest, and beside a
// file of fields, arrays are cut into planes.
class Inputs {
 public:
  // Throws Error only if the processes of the team find different files.
  Inputs(const FileSet& names, const Scope& scope, Team* team);

  const Opened& a() const { return all_.front(); }
  const Opened& other(std::size_t index) const { return all_[1 + index]; }
  const Opened& truth() const { return all_.back(); }

  // A file that was written to meanwhile gets a failure.
  void close(Team* team);

  // Why A cannot be compared with this other file; empty if it can.
  std::string failure_with(std::size_t index) const;

 private:
  void open(std::size_t index, const Scope& scope);
  void meet_fields(const Settings& settings);
  void check_beside(std::size_t index, std::size_t other);
  void settle_shapes(const Settings& settings);
  void check_seen_alike(Team* team) const;

  // A's, the others', and the truth's.
  std::vector<std::string> names_;
  std::vector<Opened> all_;
};

}  // namespace repdiff
