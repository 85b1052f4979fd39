// The first stage: opens the files that are compared with one another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapt/adapt.h"
#include "formats/input.h"
#include "options/scope.h"

namespace repdiff {

class Communicator;

struct FileSet {
  std::string a;
  std::vector<std::string> others;
  // Empty for none.
  std::string truth{};
};

// The constructor and close() throw Error only if the processes find different files.
class OpenFiles {
 public:
  OpenFiles(const FileSet& names, const Scope& scope, Communicator* communicator);

  // Why A cannot be compared with one of the others; empty if it can.
  std::string failure(std::size_t run) const;
  const std::string& failure_of_a() const { return files_.front().failure; }
  // The numbers of the others that have no failure, and the datasets with those as the runs.
  std::vector<std::size_t> readable() const;
  Inputs datasets() const;
  // A file that was written to meanwhile gets a failure.
  void close();

 private:
  // A file, or why it cannot be read, starting with its name.
  struct File {
    std::string name;
    std::optional<Input> input{};
    std::string failure{};
  };

  // What the action throws becomes the file's failure.
  template <class Action>
  static void attempt(File& file, Action action);
  void check_seen_alike() const;

  // A, the others, and the truth, which may have no name and is then not open.
  std::vector<File> files_;
  Communicator* communicator_;
};

}  // namespace repdiff
