#include "execute/communicator.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <queue>

#include "model/error.h"

namespace repdiff {
namespace {

// Whether handing these out whole, the heaviest first, ends within a tenth of the ideal time.
bool balances(std::span<const std::size_t> heaviest_first, const std::vector<Load>& items,
              std::uint64_t share, std::size_t processes) {
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> busy(
      {}, std::vector<std::uint64_t>(processes));
  for (const std::size_t item : heaviest_first) {
    if (items[item].weight <= share / 10) break;
    const std::uint64_t end = busy.top() + items[item].weight;
    if (end > share + share / 10) return false;
    busy.pop();
    busy.push(end);
  }
  return true;
}

}  // namespace

std::vector<std::uint64_t> from_root(Communicator* communicator,
                                     std::vector<std::uint64_t> numbers) {
  return value_from_root(communicator, std::move(numbers));
}

void check_agreement(Communicator* communicator, const std::string& view) {
  if (communicator == nullptr) return;
  std::string disagreement;
  const auto take = [&](std::size_t rank, Payload& payload) {
    const std::string& other = std::get<std::string>(payload);
    if (!disagreement.empty() || other == view) return;
    disagreement = fmt::format(
        "every rank must see the same files, but rank {} finds \"{}\" and rank 0 finds \"{}\"",
        rank, other, view);
  };
  const Payload answer = communicator->exchange(view, take, [&] { return disagreement; });
  if (!std::get<std::string>(answer).empty()) throw Error(std::get<std::string>(answer));
}

std::vector<std::uint64_t> task_ends(const Communicator& communicator, std::uint64_t total) {
  const std::uint64_t shortest = std::max<std::uint64_t>(total / (64 * communicator.size()), 1);
  std::vector<std::uint64_t> ends;
  for (std::uint64_t end = 0; end < total;) {
    end = std::min(total, end + std::max(shortest, (total - end) / (4 * communicator.size())));
    ends.push_back(end);
  }
  return ends;
}

void distribute(Communicator* communicator, const std::vector<Load>& items,
                const std::function<void(std::size_t)>& together,
                const std::function<void(std::span<const std::size_t>)>& alone) {
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  if (communicator == nullptr) return alone(order);

  // Less than this for each process is not worth their meeting.
  constexpr std::uint64_t kLeastShare = std::uint64_t{1} << 20;
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return items[i].weight; });
  std::uint64_t total = 0;
  for (const Load& item : items) total += item.weight;
  for (auto next = order.begin(); next != order.end();) {
    const Load& item = items[*next];
    if (item.weight < kLeastShare * communicator->size()) break;
    if (!item.divisible) {
      ++next;
      continue;
    }
    if (balances(order, items, total / communicator->size(), communicator->size())) break;
    together(*next);
    total -= item.weight;
    next = order.erase(next);
  }

  std::vector<std::size_t> bounds = {0};
  std::uint64_t weight = 0;
  for (const std::uint64_t end : task_ends(*communicator, total + order.size())) {
    std::size_t bound = bounds.back();
    while (weight < end) weight += items[order[bound++]].weight + 1;
    if (bound > bounds.back()) bounds.push_back(bound);
  }
  communicator->hand_out(bounds.size() - 1, [&](std::uint64_t task) {
    alone(std::span(order).subspan(bounds[task], bounds[task + 1] - bounds[task]));
  });
}

}  // namespace repdiff
