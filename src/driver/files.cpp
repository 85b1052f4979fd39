#include "driver/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "engine/map.h"
#include "judge/file.h"

namespace repdiff {
namespace {

void fail(FileResult& result, std::string reason) {
  result.verdict = Verdict::error;
  result.reason = std::move(reason);
  result.explains_unmatched = false;
  result.variables.clear();
}

// What `action` throws becomes the result's error.
void attempt(FileResult& result, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    fail(result, error.what());
  }
}

// The first runs get one more, if they do not come out even.
std::size_t share_of(std::size_t maps, std::size_t run, std::size_t runs) {
  return (maps + runs - 1 - run) / runs;
}

struct Other {
  const Input* input;
  FileResult* result;
};

void compare_with(const Input& a, std::span<const Other> others, const TrueValues& truth,
                  const Scope& scope, std::size_t maps, Communicator* communicator) {
  std::vector<std::pair<FilePair, FileResult*>> pairs;
  std::vector<Contender> contenders;
  for (const Other& other : others) {
    attempt(*other.result, [&] {
      FilePair pair(*other.result, a, *other.input, scope);
      std::optional<Contender> contender = pair.prepare(communicator);
      if (!contender) return;
      contenders.push_back(std::move(*contender));
      pairs.emplace_back(std::move(pair), other.result);
    });
  }
  auto variables = compare_contenders(a, contenders, truth, scope, communicator);
  for (std::size_t i = 0; is_root(communicator) && i < pairs.size(); ++i) {
    const std::size_t share = share_of(maps, i, pairs.size());
    attempt(*pairs[i].second,
            [&] { pairs[i].first.conclude(contenders[i], std::move(variables[i]), share); });
  }
}

// An unnamed array was selected, if at all, under another file's name for it.
Selection selection_among(const Input& x, const Input& y, const Selection& selection) {
  return x.dataset().is_unnamed && y.dataset().is_unnamed ? Selection() : selection;
}

// Adds a note of what has no true values.
TrueValues match_truth(const Input& a, const Input& truth, const Scope& scope,
                       std::span<const Other> others) {
  if (a.is_untyped() && scope.in_directory) return {};
  if (a.is_untyped()) throw unknown_format(a);
  if (truth.is_untyped()) {
    throw Error(
        truth.file().name() +
        ": its format is not known; for a raw array, give its type, as with --truth-dtype f64");
  }
  const Selection selection = selection_among(a, truth, scope.settings.selection);
  TrueValues values{&truth, match_variables(a.dataset(), truth.dataset(), selection)};
  std::erase_if(values.matches, [](const Match& match) {
    return match.a == nullptr || match.a->dtype == DType::text ||
           (match.b == nullptr && match.a->is_attribute);
  });
  std::vector<std::string> notes;
  excuse(
      values.matches, [](const Match& match) { return match.b == nullptr; },
      [](const Match& match) { return match.a->name; }, "variable", "without true values", notes);
  for (const Other& other : others) other.result->notes = notes;
  if (!values.matches.empty()) scope.usage.note_truth();
  if (!scope.in_directory) scope.usage.check_truth();
  return values;
}

// Equal for two files that are identical, and for few others.
std::string fingerprint(const FileResult& file) {
  std::string text;
  for (const VariableResult& variable : file.variables) {
    const Statistics& numbers = variable.judgement.statistics;
    text += fmt::format("{} {} {} {} {}\n", variable.name, numbers.differing, numbers.mismatched,
                        numbers.norm_diff, numbers.mean_diff);
  }
  return text;
}

// Sets FileResult::same_as. Runs that differ from A in the same way are compared with each other.
void group_identical(std::span<const Input* const> inputs, std::vector<FileResult>& results,
                     const Scope& scope, Communicator* communicator) {
  constexpr std::uint64_t kSettled = ~std::uint64_t{0};
  std::map<std::string, std::uint64_t> kinds;
  std::vector<std::uint64_t> kind_of;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Verdict verdict = results[i].verdict;
    results[i].same_as = verdict == Verdict::identical ? 0 : i + 1;
    const bool may_have_twin =
        results.size() > 1 && verdict != Verdict::identical && verdict != Verdict::error;
    kind_of.push_back(may_have_twin ? kinds.emplace(fingerprint(results[i]), i).first->second
                                    : kSettled);
  }

  kind_of = broadcast(communicator, kind_of);
  for (std::size_t first = 0; first < results.size(); ++first) {
    if (kind_of[first] == kSettled || std::ranges::count(kind_of, kind_of[first]) == 1) continue;
    std::vector<FileResult> against_first(results.size());
    std::vector<Other> others;
    for (std::size_t i = first + 1; i < results.size(); ++i) {
      if (kind_of[i] == kind_of[first]) others.push_back({inputs[i], &against_first[i]});
    }
    if (others.empty()) continue;
    const Input& reference = *inputs[first];
    Settings exactly = for_identity(scope.settings);
    exactly.selection = selection_among(reference, *others.front().input, exactly.selection);
    OptionUsage usage(exactly);
    compare_with(reference, others, {}, {exactly, usage, scope.file, true}, 0, communicator);
    for (const Other& other : others) {
      if (other.result->verdict != Verdict::identical || other.result->variables.empty()) continue;
      const auto i = static_cast<std::size_t>(other.result - against_first.data());
      results[i].same_as = first + 1;
      kind_of[i] = kSettled;
    }
    kind_of = broadcast(communicator, kind_of);
  }
}

// Fails the pairs that cannot be compared, and returns the rest.
std::vector<Other> readable_in(const Party& party, std::vector<FileResult>& results) {
  std::vector<Other> others;
  for (const Party::Other& other : party.others) {
    if (const std::string failure = party.failure_with(other); !failure.empty()) {
      fail(results[other.run], failure);
    } else if (other.input) {
      others.push_back({&*other.input, &results[other.run]});
    }
  }
  return others;
}

void compare_opened(std::span<const Party> parties, std::vector<FileResult>& results,
                    const Scope& scope, std::size_t maps, Communicator* communicator) {
  std::vector<const Input*> of_runs(results.size());
  for (const Party& party : parties) {
    const std::vector<Other> others = readable_in(party, results);
    if (others.empty()) continue;
    for (const Other& other : others) of_runs[other.result - results.data()] = other.input;
    const Input& a = party.a.input.value();
    const std::optional<Input>& truth = party.truth.input;
    const std::size_t share = (maps * party.others.size() + results.size() - 1) / results.size();
    compare_with(a, others, truth ? match_truth(a, *truth, scope, others) : TrueValues(), scope,
                 share, communicator);
  }
  group_identical(of_runs, results, scope, communicator);
}

}  // namespace

std::vector<FileResult> compare_files(const FileSet& names, const Scope& scope, std::size_t maps,
                                      Communicator* communicator) {
  std::vector<FileResult> results(names.others.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i].a = names.a;
    results[i].b = names.others[i];
    results[i].same_as = i + 1;
  }
  try {
    std::vector<Party> parties = open_inputs(names, scope, communicator);
    compare_opened(parties, results, scope, maps, communicator);
    close_inputs(parties, communicator);
    for (const Party& party : parties) readable_in(party, results);
  } catch (const std::exception& error) {
    for (FileResult& result : results) fail(result, error.what());
  }
  return results;
}

void map_files(const FileSet& names, const Scope& scope, std::span<FileResult* const> results,
               std::size_t maps) {
  std::vector<Party> parties = open_inputs(names, scope, nullptr);
  const auto has_variables = [](const FileResult* file) { return !file->variables.empty(); };
  const std::size_t runs = std::ranges::count_if(results, has_variables);
  for (const Party& party : parties) {
    for (const Party::Other& other : party.others) {
      FileResult& result = *results[other.run];
      if (!has_variables(&result)) continue;
      const std::size_t run = std::ranges::count_if(results.first(other.run), has_variables);
      attempt(result, [&] {
        if (const std::string failure = party.failure_with(other); !failure.empty())
          throw Error(failure);
        const Input& a = party.a.input.value();
        FileResult known_already;
        if (const auto found =
                FilePair(known_already, a, other.input.value(), scope).prepare(nullptr))
          add_maps(result.variables, party.a.name, other.name, found->series,
                   share_of(maps, run, runs));
      });
    }
  }
  close_inputs(parties, nullptr);
}

}  // namespace repdiff
