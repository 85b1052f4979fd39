// Several processes on one run. All of them list, match and plan alike; each piece of work goes to
// the one that is free; and the first, which leads, merges what they found. Wherever a Team* is
// taken, null stands for this process alone.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "compare/tiles/findings.h"

namespace repdiff {

// Every process makes the same calls in the same order, from one thread. If one does not, or is
// lost, the whole job ends.
class Team {
 public:
  virtual ~Team() = default;

  virtual std::size_t size() const = 0;
  virtual bool leads() const = 0;

  // Each task is run by one process, in rising order. If `run` throws, the job ends.
  virtual void hand_out(std::uint64_t tasks, const std::function<void(std::uint64_t)>& run) = 0;

  // The leader takes the parcel of each other process, and all return its answer.
  virtual Parcel exchange(Parcel own, const std::function<void(std::size_t rank, Parcel&)>& take,
                          const std::function<Parcel()>& answer) = 0;

  // The last call, which may come at any point if it has a `failure` to tell.
  virtual void finish(const std::string& failure) = 0;

  // What the leader has spent on leading, in a sentence.
  virtual std::string profile() = 0;
};

inline bool leads(const Team* team) { return team == nullptr || team->leads(); }

// Merges the others' findings into the leader's, and leaves theirs empty.
template <class Findings, class Merge>
void collect(Team* team, Findings& own, Merge merge) {
  if (team == nullptr) return;
  team->exchange(
      team->leads() ? Findings() : std::move(own),
      [&](std::size_t /*rank*/, Parcel& parcel) { merge(std::get<Findings>(parcel)); },
      [] { return Parcel(); });
}

// The leader's numbers.
std::vector<std::uint64_t> as_leader_says(Team* team, std::vector<std::uint64_t> numbers);

// Throws Error in every process unless all have the same `view`, such as "3 files of 96 bytes".
void check_agreement(Team* team, const std::string& view);

// Where the tasks end that share out `total` units: long ones first, and short ones to finish.
std::vector<std::uint64_t> task_ends(const Team& team, std::uint64_t total);

struct Load {
  // Roughly the bytes to read.
  std::uint64_t weight = 0;
  // Whether several processes could share it.
  bool divisible = true;
};

// Has each item done once. Those that would keep one process busy while the others wait are done
// `together`, by all; the rest go out in batches, each to be done `alone`.
void spread(Team* team, const std::vector<Load>& items,
            const std::function<void(std::size_t)>& together,
            const std::function<void(std::span<const std::size_t>)>& alone);

}  // namespace repdiff
