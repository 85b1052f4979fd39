// The pipeline: adapt, plan, execute, judge.
#pragma once

#include <vector>

#include "adapt/adapt.h"
#include "model/result.h"

namespace repdiff {

class Communicator;

struct Compared {
  // One of each for every run. The pairs serve whatever reads the values again, such as a map.
  std::vector<Pair> pairs;
  std::vector<FileResult> results;
};

// Compares A with each run, on the threads of the current arena. What cannot be compared gets the
// verdict `error`. So does everything in any process of a communicator but the root.
Compared compare(const Inputs& inputs, const Scope& scope, Communicator* communicator = nullptr);

}  // namespace repdiff
