// Every kind of thread and child has stretches.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "probe.h"

static void* posix_thread(void* argument) {
  await_stretches(3);
  return argument;
}

static void* blocking_thread(void* argument) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  return posix_thread(argument);
}

static void* empty_thread(void* argument) { return argument; }

static int c11_thread(void* argument) { return *(int*)posix_thread(argument); }

static void run_thread(void* (*function)(void*)) {
  pthread_t thread;
  void* result = NULL;
  CHECK(pthread_create(&thread, NULL, function, &thread) == 0);
  CHECK(pthread_join(thread, &result) == 0 && result == &thread);
}

static int count_timers(void) {
  FILE* list = fopen("/proc/self/timers", "r");
  int count = 0;
  for (char line[100]; list != NULL && fgets(line, sizeof line, list) != NULL;)
    count += strncmp(line, "ID:", 3) == 0;
  return count;
}

static void join(pid_t child) {
  int status = 1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char** argv) {
  const char* name = argc > 1 ? argv[1] : "";
  if (strcmp(name, "posix") == 0) {
    run_thread(posix_thread);
  } else if (strcmp(name, "blocking") == 0) {
    run_thread(blocking_thread);
  } else if (strcmp(name, "many") == 0) {
    // A thread takes its timer with it.
    for (int i = 0; i < 100; ++i) run_thread(empty_thread);
    CHECK(count_timers() <= 1);
    run_thread(posix_thread);
  } else if (strcmp(name, "c11") == 0) {
    thrd_t thread;
    int given = 7, result = 0;
    CHECK(thrd_create(&thread, c11_thread, &given) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success && result == given);
  } else if (strcmp(name, "openmp") == 0) {
    int done = 0;
#pragma omp parallel num_threads(3) reduction(+ : done)
    done = posix_thread(&done) != NULL;
    CHECK(done == 3);
  } else if (strcmp(name, "fork") == 0) {
    const pid_t child = fork();
    await_stretches(3);
    if (child != 0) join(child);
  } else if (strcmp(name, "exec") == 0) {
    // Also into a program without the library, which a late signal must not kill.
    for (int i = 0; i < 20; ++i) {
      const pid_t child = fork();
      if (child == 0) {
        await_stretch();
        if (i % 2 == 0) execl(argv[0], argv[0], "posix", NULL);
        execle("/bin/sh", "sh", "-c", ":", NULL, (char*[]){NULL});
      }
      join(child);
    }
  } else {
    return 2;
  }
  return 0;
}
