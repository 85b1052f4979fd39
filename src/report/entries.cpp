#include "report/entries.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "report/advice.h"

namespace repdiff {
namespace {

double severity(const Entry& entry) {
  // A timing must not stand for a result that fails beside it.
  if (is_no_result(entry)) return 0;
  if (!entry.variable || !has_rel_diff(*entry.variable)) return entry.passed() ? 0 : HUGE_VAL;
  const Statistics& numbers = entry.variable->judgement.statistics;
  return numbers.mismatched > 0 || std::isnan(numbers.rel_diff) ? HUGE_VAL : numbers.rel_diff;
}

}  // namespace

Status status_of(Verdict verdict, Presence presence) {
  if (verdict == Verdict::identical) return Status::identical;
  if (verdict == Verdict::close) return Status::close;
  if (verdict == Verdict::error) return Status::error;
  if (presence == Presence::both) return Status::different;
  return presence == Presence::only_in_a ? Status::missing : Status::extra;
}

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, kStatuses> kNames = {"error", "different", "missing",
                                                              "extra", "close",     "identical"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::vector<Entry> entries_of(const FileResult& file) {
  const auto accounts_for_it = [&](const VariableResult& variable) {
    return variable.judgement.verdict >= file.verdict;
  };
  std::vector<Entry> entries;
  if (file.explains_unmatched || std::ranges::none_of(file.variables, accounts_for_it))
    entries.push_back({&file});
  for (const VariableResult& variable : file.variables) entries.push_back({&file, &variable});
  return entries;
}

std::span<const FileResult> files_of(const RunResult& run, std::size_t index) {
  const auto run_below = [&](std::size_t end) {
    return std::partition_point(run.files.begin(), run.files.end(),
                                [&](const FileResult& file) { return file.run < end; });
  };
  return {run_below(index), run_below(index + 1)};
}

std::vector<std::vector<std::string>> groups_of(const RunResult& run) {
  std::vector<std::vector<std::string>> groups(1 + run.runs.size());
  groups.front().push_back(run.a);
  for (const Run& other : run.runs) groups.at(other.same_as).push_back(other.path);
  std::erase(groups, std::vector<std::string>());
  return groups;
}

const VariableResult* first_beyond_tolerance(const FileResult& file) {
  const auto first = std::ranges::find_if(file.variables, [](const VariableResult& variable) {
    return variable.presence == Presence::both && variable.judgement.verdict == Verdict::different;
  });
  return first != file.variables.end() ? &*first : nullptr;
}

FileResult run_as_file(const RunResult& run) {
  FileResult whole;
  whole.a = run.a;
  whole.b = runs_text(run);
  whole.verdict = run.verdict;
  whole.reason = run.error;
  return whole;
}

bool is_worse(const Entry& x, const Entry& y) {
  if (x.status() != y.status()) return x.status() < y.status();
  return severity(x) > severity(y);
}

std::vector<Entry> ranked_entries(std::span<const FileResult> files) {
  std::vector<Entry> entries;
  for (const FileResult& file : files) {
    for (const Entry& entry : entries_of(file)) entries.push_back(entry);
  }
  std::ranges::stable_sort(entries, is_worse);
  return entries;
}

bool has_counts(const VariableResult& variable) {
  return variable.measured && variable.judgement.verdict != Verdict::identical &&
         !variable.unseen_error;
}

bool has_estimates(const VariableResult& variable) {
  return variable.unseen_error && variable.judgement.verdict != Verdict::identical &&
         variable.dtype != DType::text;
}

bool has_rel_diff(const VariableResult& variable) {
  return has_numbers(variable) || has_estimates(variable);
}

bool has_numbers(const VariableResult& variable) {
  return has_counts(variable) && variable.dtype != DType::text &&
         variable.judgement.statistics.compared > 0;
}

bool has_many_files(const RunResult& run) { return run.directories || run.files.size() > 1; }

const std::string& name_of(const FileResult& file) {
  return file.name.empty() || file.among_runs ? file.b : file.name;
}

std::string name_of(const Entry& entry, bool with_file) {
  if (!entry.variable) return name_of(*entry.file);
  return with_file ? name_of(*entry.file) + ": " + entry.variable->name : entry.variable->name;
}

}  // namespace repdiff
