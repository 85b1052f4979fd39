#include "rounding/stretches.h"

#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "rounding/environment.h"
#include "rounding/libraries.h"
#include "rounding/mode.h"
#include "rounding/signals.h"

namespace repdiff::rounding {
namespace {

// Mean lengths in nanoseconds. They move examples/flow about twice as far as FMA does. Shorter ones
// cost more signals, and longer ones leave a small model's first step untouched.
constexpr long kStretch = 120'000;
constexpr long kGap = 600'000;
// The gap doubles this often while a thread is found waiting, so that idle threads cost little.
constexpr int kMostDoublings = 3;

struct Thread {
  timer_t timer;
  std::uint64_t random;
  int doublings;
  bool is_in_stretch;
  std::atomic<bool> is_running;
};

constinit thread_local Thread this_thread{};

pthread_key_t thread_end;
// The path that says that this program was perturbed. Empty if the library is not enabled.
char mark[PATH_MAX];
std::atomic<bool> is_marked = false;

// Knuth's linear congruential generator, whose upper bits are good.
long random_below(long limit) {
  this_thread.random = this_thread.random * 6364136223846793005U + 1442695040888963407U;
  return static_cast<long>(this_thread.random >> 33) % limit;
}

// The length varies, so that stretches cannot keep step with a loop.
void set_timer(long mean) {
  const itimerspec once{.it_interval = {}, .it_value = {0, mean / 2 + random_below(mean)}};
  ::timer_settime(this_thread.timer, 0, &once, nullptr);
}

// `syscall` leaves the address after it in RCX. A call that will be restarted is 2 bytes back.
bool is_in_system_call(const mcontext_t& machine) {
  const greg_t after = machine.gregs[REG_RCX];
  return machine.gregs[REG_RIP] == after || machine.gregs[REG_RIP] == after - 2;
}

// Begins or ends a stretch, and returns the mean time until the next signal.
long switch_mode(mcontext_t& machine) {
  Thread& thread = this_thread;
  Controls controls(machine.fpregs->mxcsr, machine.fpregs->cwd);
  // A shell has stretches too, but rounds nothing. Unlike a file, a folder takes no descriptor.
  if (thread.is_in_stretch && controls.has_rounded() && !is_marked.exchange(true))
    ::mkdir(mark, 0700);

  if (is_in_system_call(machine)) {
    controls.end_stretch();
    thread.is_in_stretch = false;
    thread.doublings = std::min(thread.doublings + 1, kMostDoublings);
    return kGap << thread.doublings;
  }
  thread.doublings = 0;
  if (is_in_spared_library(machine.gregs[REG_RIP])) {
    // The library may have a mode of its own, and may restore the stretch's as it returns. So the
    // stretch is not over until the thread is found outside.
    if (controls.x87() == Mode::nearest) controls.end_stretch();
    return thread.is_in_stretch ? kStretch : kGap;
  }
  controls.end_stretch();
  thread.is_in_stretch = !thread.is_in_stretch && controls.sse() == Mode::nearest;
  if (!thread.is_in_stretch) return kGap;
  controls.set_sse(random_below(2) == 0 ? Mode::up : Mode::down);
  return kStretch;
}

bool on_timer(const siginfo_t& about, ucontext_t& context) {
  if (about.si_code != SI_TIMER || about.si_value.sival_ptr != &this_thread) return false;
  const int error = errno;
  if (this_thread.is_running) set_timer(switch_mode(context.uc_mcontext));
  errno = error;
  return true;
}

void delete_timer(void* /*thread*/) {
  if (this_thread.is_running.exchange(false)) ::timer_delete(this_thread.timer);
  end_stretch_now();
}

// A child inherits no timers.
void after_fork() {
  adopt_signal();
  this_thread.is_running = false;
  perturb_this_thread();
}

void prepare_process() {
  const char* folder = std::getenv(kMarksVariable);
  if (folder == nullptr || ::pthread_key_create(&thread_end, delete_timer) != 0) return;
  std::snprintf(mark, sizeof mark, "%s/%s", folder, program_invocation_short_name);
  find_spared_libraries();
  take_signal(on_timer);
  ::pthread_atfork(nullptr, nullptr, after_fork);
}

[[gnu::constructor]] void perturb_main_thread() {
  const int error = errno;
  if (is_enabled()) perturb_this_thread();
  errno = error;
}

}  // namespace

bool is_enabled() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  ::pthread_once(&once, prepare_process);
  return mark[0] != '\0';
}

void perturb_this_thread() {
  Thread& thread = this_thread;
  // It may have been started in another thread's stretch.
  end_stretch_now();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSignal;
  event.sigev_value.sival_ptr = &thread;
  // glibc has gettid() only since 2.30.
  event._sigev_un._tid = static_cast<pid_t>(::syscall(SYS_gettid));
  if (::timer_create(CLOCK_MONOTONIC, &event, &thread.timer) != 0) return;
  ::pthread_setspecific(thread_end, &thread);
  thread.random = __builtin_ia32_rdtsc();
  thread.is_in_stretch = false;
  thread.is_running = true;
  unblock_signal();
  set_timer(kGap);
}

TimerPause::TimerPause() : was_running_(this_thread.is_running.exchange(false)) {
  if (!was_running_) return;
  const int error = errno;
  const itimerspec never{};
  ::timer_settime(this_thread.timer, 0, &never, &left_);
  errno = error;
}

TimerPause::~TimerPause() {
  if (!was_running_) return;
  const int error = errno;
  this_thread.is_running = true;
  // With 0, a timer that ran out as it was stopped would stay off.
  left_.it_value.tv_nsec = std::max(left_.it_value.tv_nsec, 1L);
  ::timer_settime(this_thread.timer, 0, &left_, nullptr);
  errno = error;
}

}  // namespace repdiff::rounding
