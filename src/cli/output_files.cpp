#include "cli/output_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <map>
#include <utility>

#include "driver/listing.h"
#include "driver/paths.h"
#include "formats/io/input_file.h"
#include "model/error.h"

namespace repdiff {

namespace fs = std::filesystem;

namespace {

// The owners and modes of the files that remove_older() took, by real path.
std::map<std::string, struct stat> removed_files;

// A file that takes another's place keeps who may read it.
bool inherit_access(int file, const std::string& path) {
  struct stat older {};
  if (::stat(path.c_str(), &older) != 0) {
    const auto removed = removed_files.find(path);
    if (removed == removed_files.end()) return true;
    older = removed->second;
  }
  // Only a member of the group may give a file to it.
  if (::fchown(file, static_cast<uid_t>(-1), older.st_gid) != 0) older.st_mode &= ~S_IRWXG;
  // Some file systems have no modes.
  return ::fchmod(file, older.st_mode & ACCESSPERMS) == 0 || errno == EPERM || errno == ENOTSUP;
}

}  // namespace

bool holds_report(const std::string& path) {
  constexpr std::uint64_t kEnd = 1024;
  const InputFile file(path);
  return (file.read_some(0, kEnd) + file.read_some(file.size() - std::min(kEnd, file.size()), kEnd))
             .find(format_for_file(path).signature) != std::string::npos;
}

const ReportFormat& format_for_file(const std::string& path) {
  std::vector<std::string_view> extensions;
  for (const ReportFormat& format : report_formats()) {
    if (format.extension.empty()) continue;
    if (path.ends_with(format.extension)) return format;
    extensions.push_back(format.extension);
  }
  throw Error(fmt::format("--report {} needs one of these extensions: {}", path,
                          fmt::join(extensions, " ")));
}

void check_output_path(const std::string& path, const std::vector<std::string>& inputs) {
  std::error_code absent;
  const fs::path folder = fs::absolute(path).parent_path();
  if (!fs::is_directory(folder, absent))
    throw Error(fmt::format("cannot write {}: there is no directory {}", path, folder.string()));
  if (!fs::exists(path, absent)) return;
  if (!fs::is_regular_file(path, absent))
    throw Error(fmt::format("cannot write {}: it is not a regular file", path));
  for (const std::string& input : inputs) {
    if (fs::equivalent(path, input == "-" ? "/dev/stdin" : input, absent)) {
      throw Error(fmt::format("will not write {}, because it is the input {}", path, input));
    }
  }
}

void remove_older(const std::string& path, bool (*is_own)(const std::string&),
                  const std::vector<std::string>& inputs,
                  const std::vector<std::string>& excluded_files) {
  try {
    if (!fs::is_regular_file(path) || !is_own(path)) return;
    std::vector<std::string> files = inputs;
    for (const std::string& input : inputs) {
      if (!is_directory(input)) continue;
      for (const auto& [name, node] : walk_tree(input, excluded_files, {}).nodes)
        files.push_back(fs::path(input) / name);
    }
    check_output_path(path, files);
    const std::string real = fs::canonical(path);
    if (struct stat older{}; ::stat(real.c_str(), &older) == 0) removed_files[real] = older;
    fs::remove(real);
  } catch (const std::exception&) {
    // A bad path is reported later, by check_output_path().
  }
}

DraftFile::DraftFile(std::string path) : path_(std::move(path)) {
  // A symbolic link is followed rather than replaced, even if its target does not exist yet.
  fs::path end = fs::weakly_canonical(fs::absolute(path_));
  while (fs::is_symlink(end)) end = fs::weakly_canonical(end.parent_path() / fs::read_symlink(end));
  target_ = end;
  draft_ = fmt::format("{}.{}.tmp", target_, ::getpid());
  file_.reset(std::fopen(draft_.c_str(), "wx"));
  require(file_ != nullptr);
  unless_renamed_.emplace(draft_);
  require(inherit_access(::fileno(file_.get()), target_));
}

void DraftFile::require(bool succeeded) const {
  if (succeeded) return;
  throw Error(fmt::format("cannot write {}: {}", path_, std::generic_category().message(errno)));
}

void DraftFile::commit() {
  require(std::fclose(file_.release()) == 0);
  require(std::rename(draft_.c_str(), target_.c_str()) == 0);
}

void write_atomically(const std::string& path, const std::function<void(const TextSink&)>& write) {
  DraftFile draft(path);
  std::FILE* file = draft.stream();
  write([&](std::string_view text) {
    draft.require(std::fwrite(text.data(), 1, text.size(), file) == text.size());
  });
  draft.require(std::fflush(file) == 0 && ::fsync(::fileno(file)) == 0);
  draft.commit();
}

void write_atomically(const std::string& path, std::string_view text) {
  write_atomically(path, [&](const TextSink& out) { out(text); });
}

}  // namespace repdiff
