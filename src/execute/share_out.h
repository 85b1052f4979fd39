// Spreads numbered pieces of work over the threads and processes that are free.
#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>

#include "execute/communicator.h"
#include "model/error.h"

namespace repdiff {

// Each thread that joins in calls open() once, for its cursors and buffers, and then work(opened,
// i) for runs of neighbouring pieces, which get shorter towards the end. Work stops at the lowest
// piece that returns false or throws, whatever the threads' timing, and that is the outcome.
template <class Open, class Work>
bool share_out(std::uint64_t count, Open open, Work work) {
  const std::uint64_t threads =
      std::min<std::uint64_t>(count, tbb::this_task_arena::max_concurrency());
  std::atomic<std::uint64_t> next = 0;
  std::atomic<std::uint64_t> end = count;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto stop_at = [&](std::uint64_t piece, const std::exception_ptr& cause) {
    const std::lock_guard lock(mutex);
    if (piece >= end) return;
    end = piece;
    failure = cause;
  };

  const auto join_in = [&](std::uint64_t /*thread*/) {
    std::optional<decltype(open())> opened;
    for (std::uint64_t piece = next; piece < end; piece = next) {
      const std::uint64_t run_end = piece + 1 + (count - piece) / (4 * threads);
      if (!next.compare_exchange_weak(piece, run_end)) continue;
      try {
        if (!opened) opened.emplace(open());
        while (piece < std::min(run_end, end.load()) && work(*opened, piece)) ++piece;
        if (piece < run_end) return stop_at(piece, nullptr);
      } catch (...) {
        return stop_at(piece, std::current_exception());
      }
    }
  };
  if (threads == 1) {
    join_in(0);
  } else {
    tbb::parallel_for(std::uint64_t{0}, threads, join_in);
  }
  if (failure) std::rethrow_exception(failure);
  return end == count;
}

// The same over a communicator, whose processes all get the outcome.
template <class Open, class Work>
bool share_out(Communicator* communicator, std::uint64_t count, Open open, Work work) {
  if (communicator == nullptr) return share_out(count, open, work);
  const std::vector<std::uint64_t> ends = task_ends(*communicator, count);
  Stop stop{ends.size()};
  communicator->hand_out(ends.size(), [&](std::uint64_t task) {
    if (task > stop.at) return;
    const std::uint64_t first = task == 0 ? 0 : ends[task - 1];
    try {
      const auto shifted = [&](auto& opened, std::uint64_t i) { return work(opened, first + i); };
      if (!share_out(ends[task] - first, open, shifted)) stop = {task};
    } catch (const std::exception& error) {
      stop = {task, error.what()};
    }
  });
  const auto take = [&](std::size_t /*rank*/, Payload& other) {
    if (std::get<Stop>(other).at < stop.at) stop = std::get<Stop>(other);
  };
  stop = std::get<Stop>(communicator->exchange(stop, take, [&] { return stop; }));
  if (stop.error) throw Error(*stop.error);
  return stop.at == ends.size();
}

}  // namespace repdiff
