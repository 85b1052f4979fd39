// A whole run: a file or a directory against one or more others.
#pragma once

#include <string>
#include <vector>

#include "model/result.h"
#include "options/settings.h"

namespace repdiff {

class Communicator;

// Runs on the threads of the current arena. What cannot be compared gets the verdict `error`. All
// the processes of a communicator call this alike, and only the root gets a result worth reading.
RunResult compare_paths(const std::string& a, const std::vector<std::string>& others,
                        const Settings& settings, Communicator* communicator);

bool is_directory(const std::string& path);
// Whether it can be read only once, as standard input and pipes can.
bool is_stream(const std::string& path);

}  // namespace repdiff
