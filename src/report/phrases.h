// Wording that several reports share.
#pragma once

#include <string>
#include <vector>

#include "report/entries.h"

namespace repdiff {

// "f32", or "packed".
std::string type_text(DType dtype, double step);
// "f32", or "f64/f32" if B's is another. The variable must have a type.
std::string types_text(const VariableResult& variable);

// "1.25e-07", or "0".
std::string scientific(double number);

// In full up to seven digits.
std::string ulp_text(std::uint64_t distance);

// The digits of agreement; "all" if nothing differs.
std::string digits_text(const Statistics& numbers);

// The share of positions that differ or mismatch; below ten, their number.
std::string differ_text(std::uint64_t unlike, std::uint64_t count);

// "FAIL", "ok"
std::string_view status_text(Verdict verdict);

// "time", or "axis 0".
std::string dimension_text(const Slices& slices);

// A slice's label, or else its index.
std::string slice_text(const Slices& slices, std::uint64_t index);

// "by time: first differs at 3, first fails at 7"; empty if no slice differs.
std::string onset_text(const VariableResult& variable);

// "at [time 1, lat 2]: 296.75 vs 306.75", with both in hexadecimal as well if `verbose`.
std::string place_text(const VariableResult& variable, const Place& place, bool verbose);

// "12 of 96 values differ; mean-diff 1.00e-07, rms-diff 2.00e-07, max-rel 3.00e-07"
std::string spread_text(const Statistics& numbers);

// For a failure: why, where, by which rule, and what it looks like.
std::vector<std::string> cause_lines(const Entry& entry, bool verbose);
// Those, and what to do about it.
std::vector<std::string> failure_lines(const Entry& entry, bool verbose, bool settles_doubt = true);

// "slice 16 is the first to differ, at [16]: 0.3 (0x1.3p-2) vs ..."; empty unless A stood for each
// slice, and one differs.
std::string broadcast_text(const VariableResult& variable);

// "bit-identical: a, b and 3 more", for each group of several among many runs.
std::vector<std::string> group_texts(const RunResult& run);

// What --broadcast and --truth found of one variable.
std::vector<std::string> findings_of(const VariableResult& variable);
// The findings of every variable, after the groups of identical runs.
std::vector<std::string> findings_of(const RunResult& run);

// The notes of every file.
std::vector<std::string> notes_of(const RunResult& run);

// "8 variables (1 different, 2 close, 5 identical); rule: auto". Directories count files.
std::string tally_text(const RunResult& run);

// Why the run did not pass, in one line.
std::string reason_text(const RunResult& run);

}  // namespace repdiff
