// Makes a program round up or down for short, random stretches, which moves its results about as
// far as another compiler does.
//
// Each thread has a timer, whose handler edits the rounding mode in the interrupted context. One
// mode for a whole run is no substitute: its errors all have one sign, and change the number of
// steps that a model takes. The timers run on elapsed time, because those on processor time fire
// only at the scheduler's tick, every 1 to 10 ms, which can be many steps of a small model.
#pragma once

#include <ctime>

namespace repdiff::rounding {

// Whether the environment asks for stretches. The first call prepares the process for them.
bool is_enabled();

// Starts the calling thread's timer, which ends with the thread.
void perturb_this_thread();

// Stops the calling thread's timer for as long as it lives. It may be nested, and keeps errno.
class TimerPause {
 public:
  TimerPause();
  ~TimerPause();
  TimerPause(const TimerPause&) = delete;
  TimerPause& operator=(const TimerPause&) = delete;

 private:
  bool was_running_;
  itimerspec left_{};
};

}  // namespace repdiff::rounding
