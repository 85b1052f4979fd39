// Shares one signal with the program, which can neither take it away nor block it.
#pragma once

#include <csignal>

namespace repdiff::rounding {

// Few programs use it, and it is ignored by default, so a stray one kills nothing.
constexpr int kSignal = SIGURG;

// `on_timer` returns false for a signal that is not its own, which then goes to the program's
// handler.
void take_signal(bool (*on_timer)(const siginfo_t&, ucontext_t&));

// A thread may have been born with it blocked.
void unblock_signal();

// In the child of a fork.
void adopt_signal();

}  // namespace repdiff::rounding
