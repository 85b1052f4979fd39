// What a run found. Every report is made from this alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/box.h"
#include "repdiff/verdict.h"

namespace repdiff {

enum class Presence : std::uint8_t { both, only_in_a, only_in_b };

struct VariableResult {
  std::string name;
  Presence presence = Presence::both;
  // As in A, unless only B has the variable. Nothing if it cannot be read.
  std::optional<DType> dtype;
  double step = 0;
  Shape shape;
  std::vector<std::string> dimensions;
  // Whether the judgement's statistics were gathered.
  bool measured = false;
  Judgement judgement;
};

struct FileResult {
  std::string a;
  std::string b;
  Verdict verdict = Verdict::identical;
  // For `different` and `error`.
  std::string reason;
  // Whether the reason also accounts for all the variables that are on one side only.
  bool explains_unmatched = false;
  std::vector<std::string> notes;
  std::vector<VariableResult> variables;
};

struct RunResult {
  Verdict verdict = Verdict::identical;
  Tolerance tolerance;
  std::vector<FileResult> files;
};

// One variable of `repdiff stats`.
struct VariableStats {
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
