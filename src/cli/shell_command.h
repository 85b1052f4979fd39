// A user's command, run by `sh -c` in a session of its own so that all its processes can be
// stopped.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>

namespace repdiff {

class ShellCommand {
 public:
  static constexpr int kMostAtOnce = 256;

  // Starts it, with `variables` added to the environment. It reads nothing, and prints to the file
  // `log`. Throws Error.
  ShellCommand(const std::string& command, const std::map<std::string, std::string>& variables,
               const std::string& log);
  // Stops whatever is left of it.
  ~ShellCommand();
  ShellCommand(const ShellCommand&) = delete;
  ShellCommand& operator=(const ShellCommand&) = delete;

  // Its status as waitpid gives it, if it has ended. Not to be called again after that.
  std::optional<int> poll() const;

 private:
  pid_t shell_ = 0;
};

// Returns when a command has ended that has not been polled since.
void wait_for_any_command();

// Safe in a signal handler.
void stop_all_commands();

}  // namespace repdiff
