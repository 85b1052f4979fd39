#include "cli/shell_command.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <span>
#include <system_error>
#include <vector>

#include "model/error.h"

namespace repdiff {
namespace {

// The process groups of the running commands, and 0 in free places.
std::array<std::atomic<pid_t>, ShellCommand::kMostAtOnce> command_groups;

// Returns whether any of them has a process left.
bool signal_groups(std::span<std::atomic<pid_t>> groups, int signal) {
  bool is_any_left = false;
  for (const pid_t group : groups) {
    if (group == 0) continue;
    ::waitpid(group, nullptr, WNOHANG);
    is_any_left |= ::kill(-group, signal) == 0;
  }
  return is_any_left;
}

// An MPI launcher's ranks are in other groups or on other hosts, so it gets time to stop them.
void stop_groups(std::span<std::atomic<pid_t>> groups) {
  constexpr int kPatienceMs = 5000;
  constexpr int kStepMs = 10;
  signal_groups(groups, SIGTERM);
  for (int waited = 0; waited < kPatienceMs && signal_groups(groups, 0); waited += kStepMs)
    ::poll(nullptr, 0, kStepMs);
  signal_groups(groups, SIGKILL);
  for (std::atomic<pid_t>& group : groups) group = 0;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!variables.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

ShellCommand::ShellCommand(const std::string& command,
                           const std::map<std::string, std::string>& variables,
                           const std::string& log) {
  const auto place =
      std::ranges::find(command_groups, 0, [](const auto& group) { return group.load(); });
  if (place == command_groups.end()) throw Error("too many commands are running at once");
  std::vector<std::string> words = {"sh", "-c", command};
  std::vector<std::string> environment = environment_with(variables);
  const std::vector<char*> argv = pointers_to(words);
  const std::vector<char*> envp = pointers_to(environment);

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND, 0600);
  ::posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

  // An interrupt must wait until the new group is on the list.
  sigset_t all;
  sigset_t usual;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &usual);
  // repdiff ignores these for its own sake.
  sigset_t restored;
  ::sigemptyset(&restored);
  for (const int signal : {SIGPIPE, SIGXFSZ}) ::sigaddset(&restored, signal);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &usual);
  ::posix_spawnattr_setsigdefault(&attributes, &restored);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  // If SIGCHLD is ignored, the status is lost.
  std::signal(SIGCHLD, SIG_DFL);
  const int error =
      ::posix_spawn(&shell_, "/bin/sh", &files, &attributes, argv.data(), envp.data());
  if (error == 0) *place = shell_;
  ::pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw Error("cannot start /bin/sh: " + std::generic_category().message(error));
}

ShellCommand::~ShellCommand() {
  for (std::atomic<pid_t>& group : command_groups) {
    if (group == shell_) stop_groups({&group, 1});
  }
}

std::optional<int> ShellCommand::poll() const {
  int status = 0;
  const pid_t ended = ::waitpid(shell_, &status, WNOHANG);
  if (ended < 0) throw Error("lost track of a command that it started");
  return ended == 0 ? std::nullopt : std::optional(status);
}

void wait_for_any_command() {
  for (siginfo_t child{}; ::waitid(P_ALL, 0, &child, WEXITED | WNOWAIT) == 0 || errno == EINTR;
       child = {}) {
    if (child.si_pid == 0) continue;
    if (std::ranges::any_of(command_groups,
                            [&](const auto& group) { return group == child.si_pid; }))
      return;
    // A process inherits children across exec, and as a container's first it gets the orphans.
    ::waitpid(child.si_pid, nullptr, 0);
  }
}

void stop_all_commands() { stop_groups(command_groups); }

}  // namespace repdiff
