// The program's signals, timers and waits are as they would be without stretches.
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "probe.h"

static volatile sig_atomic_t caught[NSIG];

static void count(int number) { ++caught[number]; }

static void own_timers(void) {
  signal(SIGALRM, count);
  signal(SIGPROF, count);
  const struct itimerval once = {.it_value = {0, 20000}};
  CHECK(setitimer(ITIMER_REAL, &once, NULL) == 0 && setitimer(ITIMER_PROF, &once, NULL) == 0);
  while (!caught[SIGALRM] || !caught[SIGPROF]) await_stretches(1);
  await_stretches(5);
  CHECK(caught[SIGALRM] == 1 && caught[SIGPROF] == 1);

  const struct itimerval often = {{0, 5000}, {0, 5000}};
  setitimer(ITIMER_REAL, &often, NULL);
  CHECK(poll(NULL, 0, -1) == -1 && errno == EINTR);
  await_stretches(1);
}

static void every_handler(void) {
  struct sigaction action;
  CHECK(sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
  for (int number = 1; number < NSIG; ++number) signal(number, count);
  await_stretches(5);
  for (int number = 1; number < NSIG; ++number) CHECK(caught[number] == 0);
  kill(getpid(), SIGURG);
  CHECK(caught[SIGURG] == 1);

  action.sa_handler = SIG_DFL;
  for (int number = 1; number < NSIG; ++number) sigaction(number, &action, NULL);
  kill(getpid(), SIGURG);
  await_stretches(5);
  CHECK(caught[SIGURG] == 1);
}

static void sleeps(void) {
  const struct timespec nap = {0, 10000000};
  CHECK(nanosleep(&nap, NULL) == 0);
  CHECK(clock_nanosleep(CLOCK_MONOTONIC, 0, &nap, NULL) == 0);
  CHECK(syscall(SYS_nanosleep, &nap, NULL) == 0);
  CHECK(usleep(10000) == 0);
  CHECK(poll(NULL, 0, 10) == 0);
  CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, 10000}) == 0);
  CHECK(epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, 10) == 0);

  sigset_t signals;
  sigemptyset(&signals);
  CHECK(ppoll(NULL, 0, &nap, &signals) == 0);
  sigfillset(&signals);
  CHECK(sigtimedwait(&signals, NULL, &nap) == -1 && errno == EAGAIN);

  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  struct timespec end;
  clock_gettime(CLOCK_REALTIME, &end);
  end.tv_nsec += nap.tv_nsec;
  if (end.tv_nsec >= 1000000000) end = (struct timespec){end.tv_sec + 1, nap.tv_nsec};
  CHECK(sem_timedwait(&semaphore, &end) == -1 && errno == ETIMEDOUT);
  await_stretches(1);
}

static void transfers(void) {
  static char data[1 << 22];
  int ends[2];
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  if (fork() == 0) {
    usleep(20000);
    CHECK(write(ends[1], data, sizeof data) == sizeof data);
    usleep(20000);
    exit(0);
  }
  close(ends[1]);
  CHECK(read(ends[0], data, 1) == 1);
  usleep(20000);
  CHECK(recv(ends[0], data, sizeof data - 1, MSG_WAITALL) == sizeof data - 1);
  int status = 1;
  CHECK(wait(&status) > 0 && status == 0);
  await_stretches(1);
}

int main(int argc, char** argv) {
  const char* name = argc > 1 ? argv[1] : "";
  if (strcmp(name, "own_timers") == 0) {
    own_timers();
  } else if (strcmp(name, "every_handler") == 0) {
    every_handler();
  } else if (strcmp(name, "sleeps") == 0) {
    sleeps();
  } else if (strcmp(name, "transfers") == 0) {
    transfers();
  } else {
    return 2;
  }
  return 0;
}
