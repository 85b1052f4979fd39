// Settings in a TOML file, whose keys are the options' names.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "calibrate/calibration.h"
#include "policy/options.h"

namespace repdiff {

constexpr std::size_t kMaxPolicyBytes = std::size_t{64} << 20;

// Adds the settings in the file at Settings::policy_path to those of the command line. Throws
// Error, with the line and the key.
void read_policy(Arguments& arguments);

// The policy that holds what was learnt, with the settings that have this use. `preface` becomes
// its opening comment. Throws Error if it could not be read back.
std::string learnt_policy(std::string_view preface, const Calibration& calibration,
                          Settings settings, Use use);

}  // namespace repdiff
