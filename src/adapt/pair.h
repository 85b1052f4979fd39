// A and one other run, as the adapters leave them: ready to be compared variable by variable.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dataset/dataset.h"
#include "dataset/reader.h"

namespace repdiff {

// One side is null if only the other dataset has the variable.
struct Match {
  const Variable* a = nullptr;
  const Variable* b = nullptr;
  // The one that names the match.
  const Variable* named = nullptr;
  // The true values of A's; may be null.
  const Variable* truth = nullptr;
  // A's before any view was put on it.
  const Variable* source = a;
  // Where in its file each side starts along each axis; empty if it is at 0.
  Shape start{};
  Shape start_in_b{};
  // Where in its file the mask starts, if the values are masked.
  std::optional<Shape> mask_start{};
  // Whether A's is repeated along the first axis of B's.
  bool is_broadcast = false;
  // Whether its place among the matches is that of its computation.
  bool is_ordered = false;
  // If set, the two must not be compared, and this says why.
  std::string error{};
  // What to add to the reason if their shapes do not agree.
  std::string hint{};

  bool is_paired() const { return a != nullptr && b != nullptr; }
  bool has_truth() const { return truth != nullptr && truth->error.empty(); }
  bool is_readable() const {
    return is_paired() && error.empty() && a->read_error().empty() && b->read_error().empty();
  }
};

// What is reported as one variable: a match, or under --by the fields that differ only in that.
struct Series {
  std::vector<const Match*> matches;
  // One for each match; none for a match that stands alone.
  std::vector<std::string> labels;
  // A pattern for the fields' names, if there are labels.
  std::string name{};
};

struct Pair {
  DatasetPtr a;
  DatasetPtr b;
  // May be null.
  DatasetPtr truth;
  // If set, they cannot be compared, and this says why.
  std::string error{};
  // The side that has no type, if one has none. `a` and `b` then hold the bytes of their files.
  DatasetPtr untyped{};
  // Whether the user selected nothing in them, which is no error in a directory.
  bool is_left_out = false;
  // Whether B's points are read in another order than they are stored in.
  bool is_reordered = false;
  std::vector<Match> matches{};
  // In the order of the report. Every match is in exactly one.
  std::vector<Series> series{};
  std::vector<std::string> notes{};
  LeftOut left_out{};
  // What matches point to, besides the datasets' own variables.
  std::vector<std::unique_ptr<const Variable>> views{};

  const Variable* keep(Variable view) {
    return views.emplace_back(std::make_unique<const Variable>(std::move(view))).get();
  }
};

}  // namespace repdiff
