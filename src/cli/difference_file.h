// The file of --diff. It is written while the inputs are open, and gets its name only if the run
// does not end in an error.
#pragma once

#include <exception>
#include <optional>

#include "cli/output_files.h"
#include "policy/options.h"

namespace repdiff {

// Does nothing without --diff, or unless this is the process that writes.
class DifferenceFile {
 public:
  DifferenceFile(Arguments& arguments, bool is_writer)
      : arguments_(arguments), is_writer_(is_writer) {}
  // Removes an older file if the run stopped before open(): its policy may have named one.
  ~DifferenceFile();
  DifferenceFile(const DifferenceFile&) = delete;
  DifferenceFile& operator=(const DifferenceFile&) = delete;

  // Makes itself the sink of the settings. Throws Error if this run cannot write the file.
  void open();
  // Throws Error if writing has failed.
  void commit(const RunResult& run);

 private:
  bool is_wanted() const { return is_writer_ && !arguments_.difference.empty(); }
  std::vector<std::string> inputs() const;
  void check_path() const;
  void write(const Pair& pair, const FileResult& result, const Resources& resources);

  Arguments& arguments_;
  bool is_writer_;
  std::optional<DraftFile> draft_;
  std::exception_ptr failure_;
};

}  // namespace repdiff
