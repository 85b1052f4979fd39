#include "formats/hdf5/watchdog.h"

#include <csignal>

#include "dataset/fault.h"

namespace repdiff::hdf5 {
namespace {

// Runs on a thread of its own.
void give_up(sigval file) {
  die_reading(static_cast<const InputFile*>(file.sival_ptr)->name().c_str(),
              "damaged: the HDF5 library is caught in an endless loop");
}

}  // namespace

Watchdog::Watchdog(const InputFile& file, double seconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD;
  event.sigev_notify_function = give_up;
  event.sigev_value.sival_ptr = const_cast<InputFile*>(&file);
  // Without a timer, sound files are still read.
  armed_ = ::timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
  if (!armed_) return;
  itimerspec limit{};
  limit.it_value.tv_sec = static_cast<std::time_t>(seconds);
  limit.it_value.tv_nsec =
      static_cast<long>((seconds - static_cast<double>(limit.it_value.tv_sec)) * 1e9);
  ::timer_settime(timer_, 0, &limit, nullptr);
}

Watchdog::~Watchdog() {
  if (armed_) ::timer_delete(timer_);
}

double Watchdog::seconds_for(const InputFile& file, std::uint64_t values) {
  return 5 + static_cast<double>(values) * 2e-5 + static_cast<double>(file.size()) * 2e-7;
}

}  // namespace repdiff::hdf5
