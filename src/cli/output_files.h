// The files that a run writes. None ever replaces an input, or is left half written.
#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/fault.h"
#include "report/report.h"

namespace repdiff {

// The format that the path's extension names. Throws Error if there is none.
const ReportFormat& format_for_file(const std::string& path);

// Throws Error if `path` is one of `inputs` under any name, or has no directory to be written in.
void check_output_path(const std::string& path, const std::vector<std::string>& inputs);

// Whether repdiff wrote this report.
bool holds_report(const std::string& path);

// Removes a file that `is_own` takes for an earlier run's, since it would pass for this run's
// should that stop early. Any other file stays, and so does one among the inputs or below them.
void remove_older(const std::string& path, bool (*is_own)(const std::string&),
                  const std::vector<std::string>& inputs,
                  const std::vector<std::string>& excluded_files);

// A new file beside `path`, which is removed unless it is committed. Failures throw Error.
class DraftFile {
 public:
  explicit DraftFile(std::string path);

  std::FILE* stream() const { return file_.get(); }
  // Throws, with the path and the cause in errno, unless a call has succeeded.
  void require(bool succeeded) const;
  // Closes it, and puts it in the place of whatever is at the path.
  void commit();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string path_;
  std::string target_;
  std::string draft_;
  std::optional<TemporaryPath> unless_renamed_;
  std::unique_ptr<std::FILE, Close> file_;
};

// Throws Error, leaving whatever was at `path` as it was.
void write_atomically(const std::string& path, const std::function<void(const TextSink&)>& write);
void write_atomically(const std::string& path, std::string_view text);

}  // namespace repdiff
