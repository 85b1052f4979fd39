#include "cli/restart.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <vector>

#include "formats/io/fault.h"

namespace repdiff {
namespace {

constexpr std::string_view kVariable = "REPDIFF_UNREADABLE";
constexpr char kEnd = '\x1e';
constexpr std::size_t kMaxRestarts = 50;

// All that the signal handler needs is laid out beforehand.
std::array<char, 100'000> assignment;
std::vector<char*> new_environment;
char** arguments = nullptr;

void restart(const char* file, const char* cause) {
  static std::atomic_flag restarting;
  while (restarting.test_and_set()) ::pause();
  char* end = assignment.data() + std::strlen(assignment.data());
  if (std::strlen(file) + std::strlen(cause) + 3 > static_cast<std::size_t>(assignment.end() - end))
    return;
  for (const char* field : {file, cause}) {
    end = ::stpcpy(end, field);
    *end++ = kEnd;
  }
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::execve("/proc/self/exe", arguments, new_environment.data());
}

}  // namespace

std::map<std::string, std::string> restart_after_faults(char** argv) {
  const char* inherited = std::getenv(kVariable.data());
  const std::string so_far = inherited != nullptr ? inherited : "";
  std::map<std::string, std::string> unreadable;
  std::istringstream fields(so_far);
  std::size_t restarts = 0;
  for (std::string file; std::getline(fields, file, kEnd); ++restarts)
    std::getline(fields, unreadable[file], kEnd);
  if (restarts >= kMaxRestarts) return unreadable;

  ::unsetenv(kVariable.data());
  (std::string(kVariable) + "=" + so_far).copy(assignment.data(), assignment.size() - 1);
  for (char** entry = environ; *entry != nullptr; ++entry) new_environment.push_back(*entry);
  new_environment.insert(new_environment.end(), {assignment.data(), nullptr});
  arguments = argv;
  set_last_resort(restart);
  return unreadable;
}

}  // namespace repdiff
