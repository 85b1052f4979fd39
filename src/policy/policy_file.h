// Settings in a TOML file, whose keys are the options' names.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/result.h"
#include "policy/options.h"

namespace repdiff {

constexpr std::size_t kMaxPolicyBytes = std::size_t{64} << 20;

// Adds the settings in the file at Settings::policy_path to those of the command line. Throws
// Error, with the line and the key.
void read_policy(Arguments& arguments);

// A policy that would let the differences of this run pass with room to spare, for a person to
// review.
std::string draft_policy(const RunResult& run, const Settings& settings);

// The policy that holds rules learnt from an ensemble. `preface` becomes its opening comment.
// Throws Error if it could not be read back.
std::string learnt_policy(std::string_view preface, const std::vector<PolicyRule>& rules,
                          const Settings& settings);

}  // namespace repdiff
