#include "cli/trusted_runs.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <fstream>
#include <list>
#include <optional>

#include "cli/preload.h"
#include "cli/process.h"
#include "cli/shell_command.h"
#include "formats/io/temporary_folder.h"
#include "model/error.h"
#include "model/text.h"

namespace repdiff {
namespace {

constexpr std::string_view kFolderMark = "{}";

RunOptions checked(RunOptions options) {
  if (options.command.find(kFolderMark) == std::string::npos)
    throw Error(
        "--run needs {} in its command, for the folder to write to, as in --run './model --output "
        "{}/out.nc' or --run 'cd {} && ~/model >log.txt'");
  // Found out now, rather than after a long run.
  if (std::error_code unknown; !std::filesystem::exists(options.reference, unknown))
    throw Error(fmt::format("--run needs the reference {} to be a file or a directory that exists",
                            options.reference));
  return options;
}

std::string with_folder(std::string command, const std::string& folder) {
  const std::string word = shell_word(folder);
  for (std::size_t at = 0; (at = command.find(kFolderMark, at)) != std::string::npos;
       at += word.size())
    command.replace(at, kFolderMark.size(), word);
  return command;
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string ending_text(int status) {
  if (WIFSIGNALED(status)) return fmt::format("was killed ({})", ::strsignal(WTERMSIG(status)));
  return fmt::format("ended with status {}", WEXITSTATUS(status));
}

std::deque<std::string> last_lines(const std::filesystem::path& log) {
  constexpr std::streamoff kMostBytes = 2000;
  constexpr std::size_t kMostLines = 10;
  std::ifstream file(log, std::ios::ate);
  file.seekg(std::max<std::streamoff>(file.tellg() - kMostBytes, 0));
  std::deque<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty()) lines.push_back(line);
    if (lines.size() > kMostLines) lines.pop_front();
  }
  return lines;
}

[[noreturn]] void report_failure(const std::string& title, int status,
                                 const std::filesystem::path& log) {
  // An Error is one line.
  const std::deque<std::string> lines = last_lines(log);
  for (const std::string& line : lines) write_diagnostic("| " + line);
  throw Error(
      fmt::format("{} {}, {}", title, ending_text(status),
                  lines.empty() ? "and printed nothing" : "after printing the lines above"));
}

}  // namespace

struct TrustedRuns::Run {
  int number = 0;
  std::filesystem::path folder;
  std::chrono::steady_clock::time_point start;
  std::optional<ShellCommand> command;

  bool is_plain() const { return number == 1; }
  std::string title() const {
    return is_plain() ? "the plain run" : fmt::format("perturbed run {}", number);
  }
  std::filesystem::path log() const { return folder.string() + ".log"; }
  std::filesystem::path marks() const { return folder.string() + ".perturbed"; }
};

TrustedRuns::TrustedRuns(RunOptions options)
    : options_(checked(std::move(options))),
      library_(rounding_library()),
      scratch_(new_temporary_folder()) {}

std::string TrustedRuns::run_plain() { return make_runs(1, 1).front(); }

std::vector<std::string> TrustedRuns::run_perturbed() { return make_runs(2, options_.runs); }

std::vector<std::string> TrustedRuns::make_runs(int first, int last) {
  std::vector<std::string> results(std::max(last - first + 1, 0));
  const std::size_t jobs = std::clamp(options_.jobs, 1, ShellCommand::kMostAtOnce);
  std::list<Run> running;
  for (int next = first; next <= last || !running.empty();) {
    while (next <= last && running.size() < jobs) {
      running.emplace_back().number = next++;
      start(running.back());
    }
    wait_for_any_command();
    running.remove_if([&](const Run& run) {
      const std::optional<int> status = run.command->poll();
      if (status) results[run.number - first] = finish(run, *status);
      return status.has_value();
    });
  }
  return results;
}

void TrustedRuns::start(Run& run) const {
  // Of one length, since a program may print the path in a padded or truncated field.
  run.folder =
      fmt::format("{}/run{:0{}}", folder(), run.number, fmt::formatted_size("{}", options_.runs));
  std::filesystem::create_directory(run.folder);
  std::map<std::string, std::string> variables;
  if (!run.is_plain()) {
    std::filesystem::create_directory(run.marks());
    variables = preload_variables(library_, run.marks(), folder());
  }
  run.start = std::chrono::steady_clock::now();
  run.command.emplace(with_folder(options_.command, run.folder), variables, run.log());
}

std::string TrustedRuns::finish(const Run& run, int status) {
  if (status != 0) report_failure(run.title(), status, run.log());
  if (!options_.quiet) {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - run.start;
    write_diagnostic(fmt::format("run {} of {} ({}) took {:.2f} s", run.number, options_.runs,
                                 run.is_plain() ? "plain" : "perturbed", time.count()));
  }
  if (!run.is_plain()) {
    const std::vector<std::string> programs = names_in(run.marks());
    if (programs.empty())
      throw Error(
          "--run could not perturb the command's rounding: the program is linked statically or "
          "setuid, runs without LD_PRELOAD in its environment, or computes for less than a "
          "millisecond");
    perturbed_programs_.insert(programs.begin(), programs.end());
  }
  return result_of(run);
}

std::string TrustedRuns::result_of(const Run& run) const {
  const std::vector<std::string> names = names_in(run.folder);
  if (names.empty())
    throw Error(run.title() + " wrote nothing into {}; to compare what it prints, add >{}/log.txt");
  if (are_directories({options_.reference})) return run.folder;
  const std::string name = std::filesystem::path(options_.reference).filename();
  if (std::ranges::count(names, name) > 0) return run.folder / name;
  if (names.size() == 1) return run.folder / names.front();
  throw Error(
      fmt::format("{} wrote {}, but no {}; give one of them the reference's name, or give a "
                  "directory as the reference",
                  run.title(), list_text(names, 5), name));
}

}  // namespace repdiff
