// Stops the timer during each call that a signal would cut short in spite of SA_RESTART: those that
// signal(7) lists, and those that may transfer only a part of their data.
#include "rounding/interpose.h"
#include "rounding/stretches.h"

// clang-format off
#define REPDIFF_EACH_WAIT(X)                                                                       \
  X(sleep) X(usleep) X(nanosleep) X(clock_nanosleep) X(thrd_sleep)                                 \
  X(pause) X(sigsuspend) X(sigwait) X(sigwaitinfo) X(sigtimedwait)                                 \
  X(poll) X(__poll_chk) X(ppoll) X(__ppoll_chk) X(select) X(pselect)                               \
  X(epoll_wait) X(epoll_pwait) X(epoll_pwait2) X(aio_suspend) X(aio_suspend64)                     \
  X(sem_wait) X(sem_timedwait) X(sem_clockwait) X(semop) X(semtimedop) X(msgrcv) X(msgsnd)         \
  X(read) X(__read_chk) X(readv) X(write) X(writev) X(sendfile) X(sendfile64) X(splice)            \
  X(accept) X(accept4) X(connect) X(send) X(sendto) X(sendmsg) X(sendmmsg)                         \
  X(recv) X(__recv_chk) X(recvfrom) X(__recvfrom_chk) X(recvmsg) X(recvmmsg)                       \
  X(getrandom) X(syscall)
// clang-format on

namespace repdiff::rounding {

// All of them take at most seven integers or pointers and return an integer, so on x86-64 one
// signature serves.
using Wait = long(long, long, long, long, long, long, long);

#define REPDIFF_PAUSE_DURING(name)                                             \
  Original<Wait> original_##name(#name);                                       \
  Wait paused_##name REPDIFF_REPLACES(name);                                   \
  long paused_##name(long a, long b, long c, long d, long e, long f, long g) { \
    const TimerPause pause;                                                    \
    return original_##name.get()(a, b, c, d, e, f, g);                         \
  }
REPDIFF_EACH_WAIT(REPDIFF_PAUSE_DURING)

// The first call may come from a signal handler, where looking it up is not safe.
[[gnu::constructor]] void look_up_waits() {
#define REPDIFF_LOOK_UP(name) original_##name.get();
  REPDIFF_EACH_WAIT(REPDIFF_LOOK_UP)
  // An older C library lacks some, which is no error of the program's.
  ::dlerror();
}

}  // namespace repdiff::rounding
