#include "cli/process.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <system_error>

#include "formats/io/fault.h"
#include "formats/io/input_file.h"
#include "formats/io/mapping.h"
#include "model/error.h"
#include "report/printable.h"

namespace repdiff {
namespace {

void on_crash(int signal, siginfo_t* about, void* /*context*/) {
  if (const char* file = signal == SIGBUS ? file_mapped_at(about->si_addr) : nullptr)
    die_reading(file, "the file shrank while it was being read, or its disk failed");
  die_reading("crashed while reading it; the file is probably damaged");
}

void on_interrupt(int signal) {
  InputFile::remove_temporary_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void guard_process() {
  // Or an input would be opened in the place of a closed stream.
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
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
#ifdef M_MMAP_THRESHOLD
  // Keep freed buffers for the next variable, rather than have the system clear fresh pages for
  // each.
  ::mallopt(M_MMAP_THRESHOLD, 16 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
  std::atexit([] { die_reading("a format library gave up on it; the file is probably damaged"); });
}

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void write_complaint(std::string_view text) {
  std::fputs(("repdiff: " + printable(text) + "\n").c_str(), stderr);
}

void leave(int status) { std::_Exit(status); }

}  // namespace repdiff
