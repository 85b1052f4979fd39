#include "driver/paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "driver/directories.h"
#include "driver/files.h"
#include "judge/envelope.h"

namespace repdiff {
namespace {

// Why the paths cannot be compared; empty if all are directories, or none is.
std::string mixed_kinds(const std::vector<std::string>& paths) {
  const auto directory = std::ranges::find_if(paths, is_directory);
  const auto other = std::ranges::find_if_not(paths, is_directory);
  if (directory == paths.end() || other == paths.end()) return {};
  std::error_code unknown;
  return fmt::format("{} is a directory, but {} {}", *directory, *other,
                     std::filesystem::exists(*other, unknown)
                         ? "is not; give only files or only directories"
                         : "does not exist");
}

// Runs are identical if each of their files is. One without files was not compared.
void sum_up_runs(RunResult& result) {
  std::vector<std::string> signatures(result.runs.size());
  result.verdict = Verdict::identical;
  for (const FileResult& file : result.files) {
    Run& run = result.runs[file.run];
    run.verdict = signatures[file.run].empty() ? file.verdict : std::max(run.verdict, file.verdict);
    result.verdict = std::max(result.verdict, file.verdict);
    signatures[file.run] +=
        file.name + '\0' +
        (file.presence == Presence::only_in_a ? "" : std::to_string(file.same_as)) + '\0';
  }
  std::map<std::string, std::size_t> firsts;
  for (std::size_t i = 0; i < result.runs.size(); ++i) {
    Run& run = result.runs[i];
    run.same_as = run.verdict == Verdict::error ? i + 1 : 0;
    if (run.verdict == Verdict::close || run.verdict == Verdict::different)
      run.same_as = firsts.emplace(signatures[i], i + 1).first->second;
  }
}

void check_patterns(const RunResult& result, const OptionUsage& usage) {
  try {
    usage.check_only();
  } catch (const Error& error) {
    if (!result.directories) throw;
    // The table shows a layer's file as it does a variable.
    throw Error(std::string(error.what()) + ", and --only-files selects files, such as layers");
  }
  usage.check_layouts();
}

void check_settings_applied(RunResult& result, const OptionUsage& usage) {
  // What a setting was meant for may lie in a file that could not be read.
  if (result.verdict == Verdict::error) return;
  for (std::string& warning : usage.idle_rule_warnings())
    result.warnings.push_back(std::move(warning));
  for (std::size_t i = 0; i < result.runs.size(); ++i) {
    if (std::ranges::binary_search(result.files, i, {}, &FileResult::run)) continue;
    check_patterns(result, usage);
    throw Error(fmt::format("nothing to compare: nothing in {} and {} is both selected and in both",
                            result.a, result.runs[i].path));
  }
  // Or in a file that the other side lacks.
  const auto is_paired = [](const FileResult& file) { return file.presence == Presence::both; };
  if (!result.directories || !std::ranges::all_of(result.files, is_paired)) return;
  check_patterns(result, usage);
  usage.check_by();
  usage.check_truth();
}

void compare_into(RunResult& result, const FileSet& paths, const Settings& settings,
                  Communicator* communicator) {
  std::vector<std::string> all = {paths.a};
  all.insert(all.end(), paths.others.begin(), paths.others.end());
  if (!paths.truth.empty()) all.push_back(paths.truth);
  // Only the first process has standard input, and a pipe has its bytes only for one.
  if (communicator != nullptr &&
      broadcast(communicator, {std::ranges::any_of(all, is_stream)}).front() != 0) {
    if (!communicator->is_root()) return;
    communicator = nullptr;
  }
  const std::string mixed = mixed_kinds(all);
  const bool directories = is_directory(paths.a);
  check_agreement(
      communicator,
      !mixed.empty() ? mixed : paths.a + (directories ? " is a directory" : " is no directory"));
  if (!mixed.empty()) throw Error(mixed);

  OptionUsage usage(settings);
  result.directories = directories;
  if (directories) {
    compare_directories(result, settings, usage, communicator);
  } else {
    result.files = compare_files(paths, {settings, usage, paths.a}, settings.wants_maps ? kMaps : 0,
                                 communicator);
    for (std::size_t i = 0; i < result.files.size(); ++i) result.files[i].run = i;
    FileFindings found{{}, usage.marks()};
    collect(communicator, found, [&](const FileFindings& other) { usage.add_marks(other.usage); });
  }
  if (!is_root(communicator)) return;
  for (FileResult& file : result.files) file.among_runs = result.runs.size() > 1;
  sum_up_runs(result);
  check_settings_applied(result, usage);
  conclude_envelopes(result);
}

}  // namespace

bool is_directory(const std::string& path) {
  std::error_code unknown;
  return path != "-" && std::filesystem::is_directory(path, unknown);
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
  try {
    compare_into(result, {a, others, settings.truth}, settings, communicator);
  } catch (const std::exception& error) {
    result.verdict = Verdict::error;
    result.error = error.what();
    for (std::size_t i = 0; result.files.empty() && i < others.size(); ++i)
      result.runs[i] = {others[i], Verdict::error, i + 1};
  }
  // Nothing is reported unless every rank has got this far.
  check_agreement(communicator, "the end");
  return result;
}

}  // namespace repdiff
