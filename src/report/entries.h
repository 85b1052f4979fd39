// A run as a flat list of verdicts, which most reports are.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"

namespace repdiff {

// A verdict, with absence told apart from difference, in the order in which reports list them.
enum class Status : std::uint8_t { error, different, missing, extra, close, identical };
constexpr std::size_t kStatuses = 6;

Status status_of(Verdict verdict, Presence presence);
std::string_view name_of(Status status);

// A variable, or a file as a whole.
struct Entry {
  const FileResult* file = nullptr;
  const VariableResult* variable = nullptr;

  Verdict verdict() const { return variable ? variable->judgement.verdict : file->verdict; }
  bool passed() const { return verdict() <= Verdict::close; }
  Status status() const {
    return status_of(verdict(), variable ? variable->presence : file->presence);
  }
  const std::string& reason() const { return variable ? variable->judgement.reason : file->reason; }
};

// The file's variables, preceded by the file itself if they do not account for its verdict. Never
// empty.
std::vector<Entry> entries_of(const FileResult& file);

// The files of one run.
std::span<const FileResult> files_of(const RunResult& run, std::size_t index);

// The paths of the runs that are identical to one another; A's group comes first, and starts with
// A.
std::vector<std::vector<std::string>> groups_of(const RunResult& run);

// The first variable, in the file's order, that was compared and is beyond tolerance; may be null.
const VariableResult* first_beyond_tolerance(const FileResult& file);

// Carries RunResult::error in the reports that have only entries.
FileResult run_as_file(const RunResult& run);

// Orders by status, then puts failures without numbers first, then orders by rel-diff.
bool is_worse(const Entry& x, const Entry& y);

// The entries of all the files, the worst first.
std::vector<Entry> ranked_entries(std::span<const FileResult> files);

// Whether its values were compared, and not found identical.
bool has_counts(const VariableResult& variable);
// Whether, besides, it has differences and norms to show.
bool has_numbers(const VariableResult& variable);
// Whether it has, in place of those, a rel-diff and an rms-diff from a fingerprint.
bool has_estimates(const VariableResult& variable);
// Either of the two.
bool has_rel_diff(const VariableResult& variable);

// Whether a variable's name alone would not say which file it is in.
bool has_many_files(const RunResult& run);
// The path below the directories, or else B's.
const std::string& name_of(const FileResult& file);
// "f003.nc: t", or "t" if not `with_file`.
std::string name_of(const Entry& entry, bool with_file);

}  // namespace repdiff
