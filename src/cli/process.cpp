#include "cli/process.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>
#include <system_error>
#include <thread>

#include "cli/shell_command.h"
#include "dataset/fault.h"
#include "formats/io/mapping.h"
#include "model/error.h"
#include "report/printable.h"

namespace repdiff {
namespace {

constexpr std::size_t kMaxRestarts = 50;
// What a worker gets when its parent is killed. Unlike SIGKILL, it lets the worker tidy up.
constexpr int kParentDied = SIGUSR2;

std::atomic<pid_t> worker = 0;
std::atomic<bool> allocation_failed = false;

void on_fault(const char* in_library, const char* elsewhere) {
  if (LibraryCall::is_active()) die_reading(in_library);
  die({elsewhere, is_memory_short() ? ": the machine ran out of memory; try fewer --threads"
                                    : ": this is a bug in repdiff, not a fault in the files"});
}

void on_crash(int signal, siginfo_t* about, void* /*context*/) {
  if (const char* file = signal == SIGBUS ? file_mapped_at(about->si_addr) : nullptr)
    die_reading(file, "the file shrank while it was being read, or its disk failed");
  on_fault("crashed while reading it; the file is probably damaged",
           signal == SIGABRT ? "aborted" : "crashed");
}

// TBB throws where nothing can catch it when it cannot start a thread.
void on_terminate() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    if (!LibraryCall::is_active() || dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
      die({error.what(), ": repdiff or the machine failed, not the files; try fewer --threads"});
  } catch (...) {
    // Handled as any other abort.
  }
  std::abort();
}

void on_interrupt(int signal) {
  if (const pid_t child = worker; child > 0 && ::kill(child, SIGKILL) == 0)
    ::waitpid(child, nullptr, 0);
  stop_all_commands();
  remove_temporary_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void end_with_parent(pid_t parent) {
  std::signal(kParentDied, on_interrupt);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, kParentDied);
  ::sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  ::prctl(PR_SET_PDEATHSIG, kParentDied);
  if (::getppid() != parent) leave(2);
}

// Signals wait until the handler knows of the worker, which may run long before fork() returns.
pid_t start_worker() {
  sigset_t all;
  sigset_t usual;
  ::sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, &usual);
  const pid_t child = ::fork();
  worker = child;
  ::sigprocmask(SIG_SETMASK, &usual, nullptr);
  return child;
}

// Returns the worker's exit status.
int wait_for(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) die({"lost track of its worker process"});
  }
  worker = 0;
  remove_temporary_files();
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  if (WTERMSIG(status) == SIGKILL)
    die(
        {"its worker process was killed, probably because the machine ran out of memory; try fewer "
         "--threads"});
  die({"its worker process ended early (", ::strsignal(WTERMSIG(status)),
       "): repdiff or the machine failed, not the files"});
}

bool can_start_thread() {
  try {
    std::thread([] {}).join();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

void guard_process() {
  // Otherwise an input could be given the descriptor of a closed standard stream.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
  // All the runs are open at once, and the usual soft limit would allow a few hundred.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  struct sigaction crash {};
  crash.sa_sigaction = on_crash;
  crash.sa_flags = SA_ONSTACK | SA_SIGINFO;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
    ::sigaction(signal, &crash, nullptr);
  // Batch systems and timers end a job with the later ones.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    if (std::signal(signal, on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
#ifdef M_MMAP_THRESHOLD
  // Keep freed buffers for the next variable, rather than have the system clear fresh pages for
  // each.
  ::mallopt(M_MMAP_THRESHOLD, 16 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
  std::atexit([] {
    on_fault("a format library gave up on it; the file is probably damaged", "exited early");
  });
  std::set_terminate(on_terminate);
  std::set_new_handler([] {
    allocation_failed = true;
    throw OutOfMemory();
  });
}

void release_freed_buffers() {
#ifdef M_MMAP_THRESHOLD
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 1 << 20);
#endif
}

std::map<std::string, std::string> fork_worker() {
  // If SIGCHLD is ignored, the worker's status is lost.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = ::getpid();
  FileFault* const fault = share_faults_with_children();
  std::map<std::string, std::string> unreadable;
  while (fault != nullptr) {
    const pid_t child = start_worker();
    if (child < 0) break;
    if (child == 0) {
      fault->is_awaited = true;
      end_with_parent(parent);
      return unreadable;
    }
    const int status = wait_for(child);
    if (fault->file[0] == '\0') leave(status);
    if (!unreadable.emplace(fault->file.data(), fault->cause.data()).second ||
        unreadable.size() > kMaxRestarts)
      die({fault->file.data(), ": ", fault->cause.data()});
    *fault = {};
  }
  // Without a worker the files are still compared, but a crash ends the run.
  return unreadable;
}

void report_shortage() {
  if (allocation_failed || is_memory_short() || !can_start_thread())
    write_diagnostic(
        "the machine is short of memory or threads, so the files may well be sound; try fewer "
        "--threads");
}

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void write_diagnostic(std::string_view text) {
  std::fputs(("repdiff: " + printable(text) + "\n").c_str(), stderr);
}

void leave(int status) { std::_Exit(status); }

}  // namespace repdiff
