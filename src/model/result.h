// What a run found. Every report is made from this alone.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/box.h"
#include "model/envelope.h"
#include "model/left_out.h"
#include "repdiff/verdict.h"

namespace repdiff {

struct Diagnosis;

enum class Presence : std::uint8_t { both, only_in_a, only_in_b };

// The numbers of one index along a dimension, as if it were a variable of its own. It has a worst
// position only if something differs, and that lies in the whole variable.
struct Slice : Statistics {
  Extent extent{};
  // Whether it would fail as a variable of its own.
  bool fails = false;
};

struct Slices {
  // As `--by` gave it.
  std::string dimension;
  std::vector<Slice> all;
  // For GRIB fields, what each index stands for ("6 h"); else empty.
  std::vector<std::string> labels;
  std::optional<std::uint64_t> first_differing;
  // The first that would fail alone. Only for a variable that fails.
  std::optional<std::uint64_t> first_failing;
  // The index in A's file of the first of `all`, from which the two above count.
  std::uint64_t start = 0;

  std::optional<std::uint64_t> in_file(std::optional<std::uint64_t> index) const {
    return index ? std::optional(start + *index) : index;
  }
};

// Where one plane along a variable's last two axes differs.
struct DifferenceMap {
  static constexpr float kMasked = -1;      // no value to compare in the cell
  static constexpr float kMismatched = -2;  // NaN, infinity or a mask on one side only

  // The plane's index along each of the other axes.
  Shape plane;
  // The value that it was chosen for.
  std::uint64_t position = 0;
  // A cell covers this many points along each axis, or fewer at the far edges.
  std::uint64_t cell_size = 1;
  std::size_t rows = 0;
  std::size_t columns = 0;
  // The greatest |d| of the plane.
  double greatest = 0;
  // Row by row in stored order: each cell's greatest |d| over `greatest`, or one of the above.
  std::vector<float> cells;
};

// Each side as it compares with a result of higher precision, with d = side - truth.
struct Truth {
  enum class Closer : std::uint8_t { tie, a, b };

  Statistics a;
  Statistics b;
  Closer closer = Closer::tie;
};

struct VariableResult {
  std::string name;
  Presence presence = Presence::both;
  // Whether its place among the file's variables is that of its computation.
  bool is_ordered = false;
  // As in A, unless only B has the variable. Nothing if it cannot be read.
  std::optional<DType> dtype;
  double step = 0;
  // B's, if both sides have the variable.
  std::optional<DType> dtype_b;
  double step_b = 0;
  Shape shape;
  // Where in A's file the compared values start along each axis; empty if it is at 0.
  Shape start;
  std::vector<std::string> dimensions;
  // Whether the judgement's statistics were gathered.
  bool measured = false;
  Judgement judgement;
  // Which rule of the policy judged it, such as "rule 2 (line 9)"; empty for none.
  std::string policy_rule;
  // Where a person finds the judgement's evidence in A, such as "line 17"; empty if its index says.
  std::string location;
  // The options that would leave it out, where its absence may be harmless; else empty.
  std::string exclusion;
  std::optional<Slices> slices;
  // Its values are known only under an envelope, or if the settings want them.
  Extent extent;
  // Whether it looks like a time of day or a timing. Known only where limits are learnt, or in a
  // file that fails.
  bool is_timing = false;
  // Null unless its values fail.
  std::shared_ptr<const Diagnosis> diagnosis;
  // If its numbers are estimates from a fingerprint: the greatest error in one value that could
  // have passed. Only `rel_diff` and `rms_diff` are then worth reporting.
  std::optional<double> unseen_error;
  // For each slice that a policy's envelope has bounds for, or one for the whole.
  std::vector<BoundCheck> bound_checks;
  // Whether A stood for each slice of B, whose shape this then has, and where they first differ.
  bool broadcast = false;
  std::shared_ptr<const Place> first_difference;
  // Null without true values.
  std::shared_ptr<const Truth> truth;
  // Only for the few worst variables of a run, and only if a report wants it.
  std::optional<DifferenceMap> map;
};

// Whether it passed on limits of which some, at `slice` if that is given, test nothing any longer.
bool is_untested(const VariableResult& variable, std::optional<std::uint64_t> slice = {});

// The index in A's file, along each axis, of one of the compared values.
Shape index_in_file(const VariableResult& variable, std::uint64_t position);

struct FileResult {
  // The path below the two directories; empty if two files were given.
  std::string name;
  Presence presence = Presence::both;
  std::string a;
  std::string b;
  // Which of RunResult::runs B is or lies in, and whether there are several.
  std::size_t run = 0;
  bool among_runs = false;
  // As Run::same_as, for this file.
  std::size_t same_as = 0;
  // Whether both are arrays without names, such as one layer each.
  bool is_unnamed = false;
  bool is_text = false;
  Verdict verdict = Verdict::error;
  // For `different` and `error`.
  std::string reason;
  // Whether the reason also accounts for all the variables that are on one side only.
  bool explains_unmatched = false;
  std::vector<std::string> notes;
  LeftOut left_out;
  // Regular expressions for the lines of a log that vary. Known only where limits are learnt.
  std::vector<std::string> varying_lines;
  std::vector<VariableResult> variables;
};

// A file or a directory that is compared with A.
struct Run {
  std::string path;
  Verdict verdict = Verdict::error;
  // The first run that it is identical to, which may be itself: 0 for A, 1 for the first other.
  std::size_t same_as = 0;
};

struct RunResult {
  Verdict verdict = Verdict::error;
  // As given.
  std::string a;
  std::vector<Run> runs;
  std::string truth;
  bool directories = false;
  // Why the run is an `error` as a whole, if it is: nothing was compared, say. `files` may be
  // empty.
  std::string error;
  // For the variables that no rule of the policy matches.
  Tolerance tolerance;
  // The policy's path; empty for none.
  std::string policy;
  // The trusted runs of --noise.
  std::vector<std::string> noise;
  // About the run as a whole, such as a rule that matched nothing.
  std::vector<std::string> warnings;
  // A directory that was excluded counts as one.
  std::uint64_t files_left_out = 0;
  // Run by run, in natural order.
  std::vector<FileResult> files;
  // Under --by time, for each run: the variables that differ in a series of files, each with a
  // slice for every file. Empty if no files form a series.
  std::vector<FileResult> series;
};

// "new.nc", or "run1.nc and 7 more".
std::string runs_text(const RunResult& result);

// The root mean square of both sides; or the size of the worst value, if a fill value swamps that.
double typical_size(const Statistics& numbers);

// The decimal digits to which all values agree, each in its own size or else all in their root mean
// square; nothing if none differs.
std::optional<unsigned> digits_of_agreement(const Statistics& numbers);

// One variable of `repdiff stats`.
struct VariableStats {
  // Empty if there is only one.
  std::string file{};
  std::string name;
  // If set, nothing else is.
  std::string error;
  DType dtype = DType::f64;
  double step = 0;
  Shape shape;
  // The finite and unmasked values, which the rest is about.
  std::uint64_t valid = 0;
  double min = 0;
  double max = 0;
  double norm = 0;
};

}  // namespace repdiff
