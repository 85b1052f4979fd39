#include "rounding/signals.h"

#include <unistd.h>

#include "rounding/interpose.h"

namespace repdiff::rounding {
namespace {

using Action = struct sigaction;
using SetHandler = sighandler_t(int, sighandler_t);
using SetMask = int(int, const sigset_t*, sigset_t*);

Original<int(int, const Action*, Action*)> original_sigaction("sigaction");
Original<SetHandler> original_signal("signal");
Original<SetHandler> original_sysv_signal("__sysv_signal");
Original<SetMask> original_sigprocmask("sigprocmask");
Original<SetMask> original_pthread_sigmask("pthread_sigmask");

bool (*timer_handler)(const siginfo_t&, ucontext_t&) = nullptr;
// What the program believes to be installed.
Action program_action;
// The child of a vfork shares this memory, but not the handlers.
pid_t owner = 0;

bool is_taken(int signal) { return signal == kSignal && owner == ::getpid(); }

void on_signal(int signal, siginfo_t* about, void* context) {
  if (timer_handler(*about, *static_cast<ucontext_t*>(context))) return;
  const Action action = program_action;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return;
  if ((action.sa_flags & SA_RESETHAND) != 0) program_action = {};
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, about, context);
  } else {
    action.sa_handler(signal);
  }
}

sighandler_t replace_handler(sighandler_t handler, unsigned flags) {
  const sighandler_t old = program_action.sa_handler;
  program_action = {};
  program_action.sa_handler = handler;
  program_action.sa_flags = static_cast<int>(flags);
  return old;
}

int mask_others(SetMask* set_mask, int how, const sigset_t* signals, sigset_t* old) {
  if (signals == nullptr || how == SIG_UNBLOCK || owner == 0) return set_mask(how, signals, old);
  sigset_t others = *signals;
  ::sigdelset(&others, kSignal);
  return set_mask(how, &others, old);
}

}  // namespace

void take_signal(bool (*on_timer)(const siginfo_t&, ucontext_t&)) {
  timer_handler = on_timer;
  Action action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  // A handler of the program's that ran inside this one could jump out and leave the timer stopped.
  ::sigfillset(&action.sa_mask);
  original_sigaction.get()(kSignal, &action, &program_action);
  adopt_signal();
}

void unblock_signal() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, kSignal);
  original_pthread_sigmask.get()(SIG_UNBLOCK, &signals, nullptr);
}

void adopt_signal() { owner = ::getpid(); }

int set_action(int signal, const Action* action, Action* old) REPDIFF_REPLACES(sigaction);
int set_action(int signal, const Action* action, Action* old) {
  if (!is_taken(signal)) return original_sigaction.get()(signal, action, old);
  const Action before = program_action;
  if (action != nullptr) program_action = *action;
  if (old != nullptr) *old = before;
  return 0;
}

sighandler_t set_handler(int signal, sighandler_t handler) REPDIFF_REPLACES(signal);
sighandler_t set_handler(int signal, sighandler_t handler) {
  return is_taken(signal) ? replace_handler(handler, SA_RESTART)
                          : original_signal.get()(signal, handler);
}

// What `signal` means in strict ISO C.
sighandler_t set_handler_once(int signal, sighandler_t handler) REPDIFF_REPLACES(__sysv_signal);
sighandler_t set_handler_once(int signal, sighandler_t handler) {
  return is_taken(signal) ? replace_handler(handler, SA_RESETHAND)
                          : original_sysv_signal.get()(signal, handler);
}

int mask_process(int how, const sigset_t* signals, sigset_t* old) REPDIFF_REPLACES(sigprocmask);
int mask_process(int how, const sigset_t* signals, sigset_t* old) {
  return mask_others(original_sigprocmask.get(), how, signals, old);
}

int mask_thread(int how, const sigset_t* signals, sigset_t* old) REPDIFF_REPLACES(pthread_sigmask);
int mask_thread(int how, const sigset_t* signals, sigset_t* old) {
  return mask_others(original_pthread_sigmask.get(), how, signals, old);
}

}  // namespace repdiff::rounding
