// Runs are sorted into groups by hashes, and only those of one group are compared with each other.
#include "driver/identical.h"

#include <fmt/format.h>

#include <map>

#include "execute/communicator.h"
#include "execute/sketch.h"
#include "model/hash.h"

namespace repdiff {
namespace {

using Group = std::vector<std::size_t>;

// Of how a run differs from A, which costs nothing, and tells most runs apart.
std::uint64_t hash_of_result(const FileResult& file) {
  std::uint64_t hash = 0;
  for (const VariableResult& variable : file.variables) {
    const Statistics& numbers = variable.judgement.statistics;
    hash += hash_of(fmt::format("{} {} {} {} {}", variable.name, numbers.differing,
                                numbers.mismatched, numbers.norm_diff, numbers.mean_diff));
  }
  return hash;
}

// Of what was compared of a run, which is read again for it.
std::uint64_t hash_of_values(const Pair& pair, const Resources& resources,
                             Communicator* communicator) try {
  std::uint64_t hash = 0;
  for (const Match& match : pair.matches) {
    if (match.b == nullptr || !match.b->read_error().empty()) continue;
    const auto sketch = sketch_of({pair.b->label, *match.b}, resources, communicator);
    hash += scrambled(sketch->hash.front() ^ hash_of(match.named->name));
  }
  return hash;
} catch (const Error&) {
  // Comparing it will meet the same failure.
  return 0;
}

// Those with two runs or more. Only the root knows the hashes.
template <class HashOf>
std::vector<Group> grouped(const Group& runs, HashOf hash_of_run, Communicator* communicator) {
  std::vector<std::uint64_t> hashes;
  for (const std::size_t run : runs) hashes.push_back(hash_of_run(run));
  hashes = from_root(communicator, hashes);
  std::map<std::uint64_t, Group> by_hash;
  for (std::size_t i = 0; i < runs.size(); ++i) by_hash[hashes[i]].push_back(runs[i]);
  std::vector<Group> groups;
  for (auto& [hash, group] : by_hash) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

// Compares the group's first run with its others, and returns those that differ from it.
Group settle_first(const Group& group, const Compared& compared, const Scope& scope,
                   Communicator* communicator, std::vector<std::size_t>& same_as) {
  Inputs inputs{compared.pairs[group.front()].b, {}};
  for (const std::size_t run : std::span(group).subspan(1))
    inputs.runs.push_back(compared.pairs[run].b);
  Settings exactly = for_identity(scope.settings);
  // These datasets have been renamed already.
  exactly.renamings.clear();
  exactly.selection = selection_between(*inputs.a, *inputs.runs.front(), exactly.selection);
  OptionUsage usage(exactly);
  const std::vector<FileResult> results =
      compare(inputs, {exactly, usage, scope.file, true}, communicator).results;
  std::vector<std::uint64_t> rest;
  for (std::size_t n = 0; n < results.size(); ++n) {
    if (results[n].verdict == Verdict::identical && !results[n].variables.empty()) {
      same_as[group[n + 1]] = group.front() + 1;
    } else {
      rest.push_back(group[n + 1]);
    }
  }
  return from_root(communicator, rest);
}

}  // namespace

std::vector<std::size_t> find_identical(const Compared& compared, const Scope& scope,
                                        Communicator* communicator) {
  const std::vector<FileResult>& results = compared.results;
  std::vector<std::size_t> same_as(results.size());
  Group differing;
  for (std::size_t i = 0; i < results.size(); ++i) {
    same_as[i] = results[i].verdict == Verdict::identical ? 0 : i + 1;
    if (same_as[i] > 0 && results[i].verdict != Verdict::error) differing.push_back(i);
  }
  if (results.size() < 2) return same_as;
  const Resources resources{.memory = scope.settings.resources.memory};
  const auto by_result = [&](std::size_t run) { return hash_of_result(results[run]); };
  const auto by_values = [&](std::size_t run) {
    return hash_of_values(compared.pairs[run], resources, communicator);
  };
  for (const Group& alike : grouped(from_root(communicator, differing), by_result, communicator)) {
    // Mostly they are all identical, which takes only one pass to show.
    const Group rest = settle_first(alike, compared, scope, communicator, same_as);
    if (rest.size() < 2) continue;
    for (Group group : grouped(rest, by_values, communicator)) {
      while (group.size() > 1) group = settle_first(group, compared, scope, communicator, same_as);
    }
  }
  return same_as;
}

}  // namespace repdiff
