// Makes the runs for `calibrate --run`: one of the user's command as it is, and others with its
// rounding perturbed.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "dataset/fault.h"

namespace repdiff {

struct RunOptions {
  // For `sh -c`. Each {} stands for the folder to write to.
  std::string command;
  std::string reference;
  // With the plain one.
  int runs = 6;
  int jobs = 1;
  bool quiet = false;
};

// The runs are temporary, so fork_worker() must not be called while this lives. All may throw
// Error.
class TrustedRuns {
 public:
  explicit TrustedRuns(RunOptions options);

  // These return what to compare with the reference: a run's folder, or a file in it.
  std::string run_plain();
  std::vector<std::string> run_perturbed();

  // The names of the programs whose arithmetic was perturbed. If no run differs, they may be only
  // a launcher or a script, whose child is static or has lost the environment.
  const std::set<std::string>& perturbed_programs() const { return perturbed_programs_; }

  // Holds the runs and their logs.
  const std::string& folder() const { return scratch_.path(); }
  // Leaves that folder in place.
  void keep() { scratch_.keep(); }

 private:
  struct Run;

  // Runs are numbered from 1, which is the plain one.
  std::vector<std::string> make_runs(int first, int last);
  void start(Run& run) const;
  std::string finish(const Run& run, int status);
  std::string result_of(const Run& run) const;

  RunOptions options_;
  std::filesystem::path library_;
  TemporaryPath scratch_;
  std::set<std::string> perturbed_programs_;
};

}  // namespace repdiff
