// Compares the matched variables of A with those of any number of other files.
#pragma once

#include <span>
#include <vector>

#include "execute/communicator.h"
#include "formats/input.h"
#include "options/scope.h"
#include "plan/series.h"

namespace repdiff {

// One other file, and what it is to be compared in.
struct Contender {
  const Input* input;
  std::vector<Series> series;
};

// A's variables, each paired with its true values.
struct TrueValues {
  const Input* input = nullptr;
  std::vector<Match> matches{};
};

// For each contender, a result for each of its series. In a team, only the root gets any.
std::vector<std::vector<VariableResult>> compare_contenders(const Input& a,
                                                            std::span<const Contender> contenders,
                                                            const TrueValues& truth,
                                                            const Scope& scope,
                                                            Communicator* communicator);

}  // namespace repdiff
