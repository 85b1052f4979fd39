// All that the user chooses about a comparison.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/read_options.h"
#include "kernel/accumulator.h"
#include "model/envelope.h"
#include "model/order.h"
#include "options/rename.h"
#include "options/selection.h"
#include "options/slice.h"
#include "repdiff/verdict.h"

namespace repdiff {

struct FileResult;
struct Pair;

// Read by whoever draws it.
struct Progress {
  struct Count {
    std::atomic<std::uint64_t> total{0};
    std::atomic<std::uint64_t> done{0};
  };
  Count elements;
  Count files;  // only for directories
};

// Where the work runs. No result depends on this.
struct Resources {
  Device device = Device::cpu;
  // The cap on the tiles and chunks that all threads hold; 0 if the user set none.
  std::uint64_t memory = 0;
  Progress* progress = nullptr;
};

// How many of a variable's values may be beyond the limit.
struct Outliers {
  double amount = 0;
  bool is_percent = false;

  // Always fewer than half, or they would be no outliers.
  std::uint64_t among(std::uint64_t values) const {
    const auto all = static_cast<double>(values);
    // The factor keeps rounding from making 0.7% of 1,000 less than 7.
    const double asked = is_percent ? amount * all / 100 * (1 + 0x1p-50) : amount;
    return static_cast<std::uint64_t>(std::clamp((all - 1) / 2, 0.0, asked));
  }
};

// What a variable, or a whole file, is held to.
struct Criteria {
  Tolerance tolerance;
  bool allow_missing = false;
  bool allow_extra = false;
  std::optional<Outliers> outliers{};
  // The arithmetic of the runs, where the stored type says otherwise.
  std::optional<DType> precision{};

  bool contradicts_itself() const {
    return tolerance.exact && (tolerance.limits_values() || tolerance.norm_tol || outliers);
  }
};

struct PolicyRule {
  // How reports name it.
  std::string label;
  // Patterns; an empty list matches everything.
  std::vector<std::string> files;
  std::vector<std::string> variables;
  Criteria criteria;
  // Limits for each slice, or one for the whole, in place of those of `criteria`; may be empty.
  std::vector<Bounds> envelope{};
  // Whether the default rule holds beside the envelope.
  bool keeps_default = false;

  // If so it is for one variable, and `files` and `variables` are names, not patterns.
  bool is_learnt() const { return !envelope.empty() && envelope.front().members; }
};

// How the files at some paths are read.
struct FileSettings {
  // Patterns; an empty list matches everything.
  std::vector<std::string> files{};
  RawLayout raw{};
  // Besides those for all files.
  std::vector<std::string> exclude{};
  std::vector<std::string> ignore_lines{};

  bool has_layout() const { return raw.type || !raw.records.empty(); }
};

struct Settings {
  // For whatever no rule matches.
  Criteria criteria;
  std::vector<PolicyRule> rules;
  std::string policy_path;
  // Of its text and that of --order, which each MPI rank reads for itself.
  std::uint64_t policy_checksum = 0;
  // Runs that are trusted to be good, from which limits are learnt.
  std::vector<std::string> noise;
  Selection selection;
  Selection file_selection;
  // A dimension's name or an axis's number; empty for no slices.
  std::string by;
  // Whether A may stand for each slice along B's first axis.
  bool broadcast = false;
  // Each is taken of what those before it have left.
  std::vector<IndexRange> ranges;
  bool transpose = false;
  // Each lists the variables, between commas, that order one dimension.
  std::vector<std::string> sort_keys;
  // The name of a mask in A; empty for none.
  std::string where;
  // For the names on all sides, before they are matched or selected.
  std::vector<Renaming> renamings;
  // The file of --order, and what it says.
  std::string order_path;
  ComputationOrder order;
  // A result of higher precision, and its type if it is raw; empty for none.
  std::string truth;
  std::optional<Element> truth_type;
  bool wants_maps = false;
  bool wants_histograms = false;
  // Gets each pair that could be compared, while its files are still open. May be null.
  std::function<void(const Pair&, const FileResult&, const Resources&)> sink;
  // Whether to gather what limits are learnt from, even of what is stored alike.
  bool wants_extents = false;
  // Whether that is all that the comparison is for.
  bool is_calibrating = false;
  ReadOptions reading;
  // The first layout that matches takes the place of reading.raw.
  std::vector<FileSettings> per_file;
  // Files that must not be opened, by path, each with the reason.
  std::map<std::string, std::string> unreadable;
  Resources resources;
};

}  // namespace repdiff
