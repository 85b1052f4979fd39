// Several processes on one run, as under MPI. All of them list, match and plan alike; each piece of
// work goes to the one that is free; and the first, the root, merges what they found. A null
// Communicator* stands for this process alone.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "execute/results.h"

namespace repdiff {

// Every process makes the same calls in the same order, from one thread. If one does not, or is
// lost, the whole job ends.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual std::size_t size() const = 0;
  virtual bool is_root() const = 0;

  // Each task is run by one process, in rising order. If `run` throws, the job ends.
  virtual void hand_out(std::uint64_t tasks, const std::function<void(std::uint64_t)>& run) = 0;

  // The root takes the payload of each other process, and all return its answer.
  virtual Payload exchange(Payload own, const std::function<void(std::size_t rank, Payload&)>& take,
                           const std::function<Payload()>& answer) = 0;

  // The last call, which may come at any point if it has a `failure` to tell.
  virtual void finish(const std::string& failure) = 0;

  // What the root has spent on coordinating, in a sentence.
  virtual std::string profile() = 0;
};

inline bool is_root(const Communicator* communicator) {
  return communicator == nullptr || communicator->is_root();
}

// Merges the others' results into the root's, and leaves theirs empty.
template <class Results, class Merge>
void merge_at_root(Communicator* communicator, Results& own, Merge merge) {
  if (communicator == nullptr) return;
  communicator->exchange(
      communicator->is_root() ? Results() : std::move(own),
      [&](std::size_t /*rank*/, Payload& payload) { merge(std::get<Results>(payload)); },
      [] { return Payload(); });
}

// The root's value, which is any kind of Payload.
template <class Value>
Value value_from_root(Communicator* communicator, Value value) {
  if (communicator == nullptr) return value;
  return std::get<Value>(communicator->exchange(
      {}, [](std::size_t /*rank*/, Payload& /*payload*/) {}, [&] { return Payload(value); }));
}

// The root's numbers.
std::vector<std::uint64_t> from_root(Communicator* communicator,
                                     std::vector<std::uint64_t> numbers);

// Throws Error in every process unless all have the same `view`, such as "3 files of 96 bytes".
void check_agreement(Communicator* communicator, const std::string& view);

// Where the tasks end that share out `total` units: long ones first, and short ones to finish.
std::vector<std::uint64_t> task_ends(const Communicator& communicator, std::uint64_t total);

struct Load {
  // Roughly the bytes to read.
  std::uint64_t weight = 0;
  // Whether several processes could share it.
  bool divisible = true;
};

// Has each item done once. Those that would keep one process busy while the others wait are done
// `together`, by all; the rest go out in batches, each to be done `alone`.
void distribute(Communicator* communicator, const std::vector<Load>& items,
                const std::function<void(std::size_t)>& together,
                const std::function<void(std::span<const std::size_t>)>& alone);

}  // namespace repdiff
