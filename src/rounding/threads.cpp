// Gives each new thread its timer. OpenMP's and C++'s threads come from pthread_create.
#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <cstdlib>

#include "rounding/interpose.h"
#include "rounding/stretches.h"

namespace repdiff::rounding {
namespace {

template <class Result>
struct Task {
  Result (*function)(void*);
  void* argument;
};

template <class Result>
Result run_task(void* allocated) {
  const Task<Result> task = *static_cast<Task<Result>*>(allocated);
  std::free(allocated);
  perturb_this_thread();
  return task.function(task.argument);
}

// create(function, argument) starts a thread, and returns 0 if it did.
template <class Result, class Create>
int start_thread(Task<Result> task, int out_of_memory, Create create) {
  if (!is_enabled()) return create(task.function, task.argument);
  auto* allocated = static_cast<Task<Result>*>(std::malloc(sizeof task));
  if (allocated == nullptr) return out_of_memory;
  *allocated = task;
  const int status = create(run_task<Result>, allocated);
  if (status != 0) std::free(allocated);
  return status;
}

}  // namespace

int create_posix_thread(pthread_t* thread, const pthread_attr_t* attributes,
                        void* (*function)(void*), void* argument) REPDIFF_REPLACES(pthread_create);
int create_posix_thread(pthread_t* thread, const pthread_attr_t* attributes,
                        void* (*function)(void*), void* argument) {
  static Original<decltype(create_posix_thread)> original("pthread_create");
  return start_thread(Task<void*>{function, argument}, EAGAIN, [&](auto run, void* task) {
    return original.get()(thread, attributes, run, task);
  });
}

int create_c11_thread(thrd_t* thread, thrd_start_t function, void* argument)
    REPDIFF_REPLACES(thrd_create);
int create_c11_thread(thrd_t* thread, thrd_start_t function, void* argument) {
  static Original<decltype(create_c11_thread)> original("thrd_create");
  return start_thread(Task<int>{function, argument}, thrd_nomem,
                      [&](auto run, void* task) { return original.get()(thread, run, task); });
}

}  // namespace repdiff::rounding
