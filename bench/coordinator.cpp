// What leading costs rank 0, for each task that it hands out and each summary that it merges.
#include <fmt/format.h>

#include <chrono>
#include <ctime>
#include <thread>

#include "mpi/ranks.h"

namespace repdiff {
namespace {

// Runs `work`, which returns how many times it served another rank.
void report(mpi::Ranks& ranks, std::string_view what, const std::function<std::uint64_t()>& work) {
  check_agreement(&ranks, "start");
  const std::uint64_t bytes = ranks.traffic().bytes;
  const std::clock_t start = std::clock();
  const auto served = static_cast<double>(work());
  const double microseconds = 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  if (!ranks.is_root()) return;
  fmt::print("{}: {:.1f} µs of rank 0's processor time, {:.0f} bytes\n", what,
             microseconds / served, static_cast<double>(ranks.traffic().bytes - bytes) / served);
}

std::uint64_t hand_out_empty_tasks(Communicator& communicator) {
  constexpr std::uint64_t kTasks = 20'000;
  std::uint64_t own = 0;
  communicator.hand_out(kTasks, [&](std::uint64_t /*task*/) {
    // The root leaves nearly all to the others.
    if (communicator.is_root()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    ++own;
  });
  return kTasks - own;
}

std::uint64_t merge_summaries(Communicator& communicator) {
  constexpr std::uint64_t kRounds = 2'000;
  TileResults total{{{}}, {{}}};
  for (std::uint64_t round = 0; round < kRounds; ++round) {
    const auto take = [&](std::size_t /*rank*/, Payload& payload) {
      total.measured.front().summary.merge(std::get<TileResults>(payload).measured.front().summary);
    };
    communicator.exchange(total, take, [&] { return total; });
  }
  return kRounds * (communicator.size() - 1);
}

}  // namespace
}  // namespace repdiff

int main() {
  using namespace repdiff;
  mpi::Ranks ranks(std::chrono::seconds(60));
  report(ranks, "a task", [&] { return hand_out_empty_tasks(ranks); });
  report(ranks, "a rank's summary of a shared variable", [&] { return merge_summaries(ranks); });
  ranks.finish("");
  std::fflush(stdout);
}
