#include "driver/paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "driver/archives.h"
#include "driver/files.h"
#include "driver/noise.h"
#include "driver/runs.h"
#include "execute/communicator.h"
#include "judge/run.h"
#include "model/file_series.h"

namespace repdiff {
namespace {

// Why the paths cannot be compared; empty if all are directories, or none is.
std::string mixed_kinds(const std::vector<std::string>& paths) {
  const auto directory = std::ranges::find_if(paths, is_directory);
  const auto other = std::ranges::find_if_not(paths, [&](const std::string& path) {
    return directory != paths.end() && are_directories({*directory, path});
  });
  if (directory == paths.end() || other == paths.end()) return {};
  if (is_stream(*other)) {
    return fmt::format("{} is a directory, but {} is a pipe; give an archive by its path",
                       *directory, *other);
  }
  std::error_code unknown;
  return fmt::format("{} is a directory, but {} {}", *directory, *other,
                     std::filesystem::exists(*other, unknown)
                         ? "is not; give only files or only directories"
                         : "does not exist");
}

std::vector<std::string> paths_in(const FileSet& paths, const Settings& settings) {
  std::vector<std::string> all = {paths.a};
  all.insert(all.end(), paths.others.begin(), paths.others.end());
  if (!paths.truth.empty()) all.push_back(paths.truth);
  all.insert(all.end(), settings.noise.begin(), settings.noise.end());
  return all;
}

// Readers find the files that a file refers to by their local paths.
void name_archives(RunResult& result) {
  for (FileResult& file : result.files) {
    file.reason = with_archive_paths(std::move(file.reason));
    for (std::string& note : file.notes) note = with_archive_paths(std::move(note));
    for (VariableResult& variable : file.variables)
      variable.judgement.reason = with_archive_paths(std::move(variable.judgement.reason));
  }
}

void compare_into(RunResult& result, const FileSet& paths, const Settings& settings,
                  Communicator* communicator) {
  const std::vector<std::string> all = paths_in(paths, settings);
  if (const auto pipe = std::ranges::find_if(all, is_stream);
      pipe != all.end() && !settings.noise.empty())
    throw Error(*pipe + " is a pipe, but --noise may have to read it twice; give it as a file");
  // Only the first process has standard input, and a pipe has its bytes only for one.
  if (communicator != nullptr &&
      from_root(communicator, {std::ranges::any_of(all, is_stream)}).front() != 0) {
    if (!communicator->is_root()) return;
    communicator = nullptr;
  }
  std::string failure = mixed_kinds(all);
  std::optional<OpenArchives> archives;
  try {
    const std::string& note = archives.emplace(all, settings).note();
    if (!note.empty()) result.warnings.push_back(note);
  } catch (const std::exception& error) {
    failure = error.what();
  }
  const bool directories = is_directory(paths.a);
  check_agreement(communicator, !failure.empty() ? failure
                                                 : paths.a + (directories ? " is a directory"
                                                                          : " is no directory"));
  if (!failure.empty()) throw Error(failure);

  result.directories = directories;
  const auto finish = [&](OptionUsage& usage) {
    if (!is_root(communicator)) return;
    if (directories) name_archives(result);
    for (FileResult& file : result.files) file.among_runs = result.runs.size() > 1;
    result.series = follow_file_series(result, settings.by);
    if (!result.series.empty()) usage.note_by();
    judge_run(result, usage);
  };
  if (!settings.noise.empty()) return compare_with_noise(result, settings, communicator, finish);
  OptionUsage usage(settings);
  if (settings.is_calibrating) {
    measure_runs(result, result.runs.size(), settings, usage, communicator);
  } else {
    compare_runs(result, settings, usage, communicator);
  }
  finish(usage);
}

}  // namespace

bool is_directory(const std::string& path) {
  std::error_code unknown;
  return path != "-" && std::filesystem::is_directory(local_path(path), unknown);
}

bool is_stream(const std::string& path) {
  std::error_code unknown;
  return path == "-" || path == "/dev/stdin" || std::filesystem::is_fifo(path, unknown);
}

RunResult compare_paths(const std::string& a, const std::vector<std::string>& others,
                        const Settings& settings, Communicator* communicator) {
  check_agreement(communicator, fmt::format("{} has the checksum {:x}", settings.policy_path,
                                            settings.policy_checksum));
  RunResult result;
  result.a = a;
  for (const std::string& path : others) result.runs.push_back({path});
  result.truth = settings.truth;
  result.tolerance = settings.criteria.tolerance;
  result.policy = settings.policy_path;
  result.noise = settings.noise;
  try {
    compare_into(result, {a, others, settings.truth}, settings, communicator);
  } catch (const std::exception& error) {
    set_error(result, error.what());
  }
  // Nothing is reported unless every rank has got this far.
  check_agreement(communicator, "the end");
  return result;
}

}  // namespace repdiff
