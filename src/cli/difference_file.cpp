#include "cli/difference_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "cli/process.h"
#include "driver/archives.h"
#include "driver/difference.h"
#include "driver/paths.h"

namespace repdiff {

DifferenceFile::~DifferenceFile() {
  if (!is_wanted() || draft_) return;
  remove_older(arguments_.difference, holds_difference, inputs(),
               arguments_.settings.file_selection.exclude);
}

std::vector<std::string> DifferenceFile::inputs() const {
  std::vector<std::string> all = arguments_.files;
  all.insert(all.end(), {arguments_.settings.policy_path, arguments_.settings.truth,
                         arguments_.settings.order_path});
  return all;
}

void DifferenceFile::check_path() const {
  namespace fs = std::filesystem;
  const std::string& path = arguments_.difference;
  check_output_path(path, inputs());
  if (fs::exists(path) && fs::file_size(path) > 0 && !holds_difference(path)) {
    throw Error(fmt::format(
        "will not write over {}, which --diff did not write; remove it or give another name",
        path));
  }
  std::vector<std::string> others = arguments_.reports;
  if (!arguments_.policy_to_write.empty()) others.push_back(arguments_.policy_to_write);
  for (const std::string& other : others) {
    if (fs::weakly_canonical(fs::absolute(other)) == fs::weakly_canonical(fs::absolute(path)))
      throw Error(path + " cannot be both the difference file and a report or a policy");
  }
}

void DifferenceFile::open() {
  if (!is_wanted()) return;
  check_path();
  const std::vector<std::string>& files = arguments_.files;
  for (const std::string& file : files) {
    if (!are_directories({file})) continue;
    throw Error(
        fmt::format("--diff needs two files, but {} is {}; run it on one file from each side", file,
                    is_directory(file) ? "a directory" : "an archive"));
  }
  if (files.size() > 2) {
    throw Error(fmt::format("--diff needs two files, but {} are given; run it on A and one other",
                            files.size()));
  }
  remove_older(arguments_.difference, holds_difference, inputs(), {});
  draft_.emplace(arguments_.difference);
  arguments_.settings.sink = std::bind_front(&DifferenceFile::write, this);
}

void DifferenceFile::write(const Pair& pair, const FileResult& result, const Resources& resources) {
  if (!draft_) return;
  const DraftFile& draft = *draft_;
  const int file = ::fileno(draft.stream());
  const auto allocate = [&](std::uint64_t size) {
    // This makes writing cheaper and a full disk known at once, but not all file systems have it.
    if (::fallocate(file, 0, 0, static_cast<off_t>(size)) == 0) return;
    draft.require(errno != ENOSPC && ::ftruncate(file, static_cast<off_t>(size)) == 0);
  };
  const auto write_at = [&](std::uint64_t offset, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
      const ssize_t done = ::pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (done < 0 && errno == EINTR) continue;
      draft.require(done > 0);
      offset += done;
      bytes = bytes.subspan(done);
    }
  };
  try {
    write_difference(pair, result, resources, {allocate, write_at});
  } catch (const std::exception&) {
    // Kept for later, since the verdict and the reports stand.
    failure_ = std::current_exception();
  }
}

void DifferenceFile::commit(const RunResult& run) {
  if (!draft_ || run.verdict == Verdict::error) return;
  if (failure_) std::rethrow_exception(failure_);
  // Another file may have come to be there meanwhile.
  check_path();
  draft_->commit();
  std::vector<std::string> omitted;
  for (const VariableResult& variable : run.files.front().variables) {
    if (!variable.judgement.passed() && (!variable.measured || variable.dtype == DType::text))
      omitted.push_back(variable.name);
  }
  if (!omitted.empty())
    write_diagnostic(fmt::format("warning: {} lacks what differs but cannot be subtracted: {}",
                                 arguments_.difference, list_text(omitted, 10)));
}

}  // namespace repdiff
