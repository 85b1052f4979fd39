// In a run over directories, one file that crashes its library must not cost the results of the
// rest. Nothing in the process can be trusted after that, so it starts afresh, told to leave that
// file alone.
#pragma once

#include <map>
#include <string>

namespace repdiff {

// Arranges that, and returns the files that ended earlier tries, each with the cause.
std::map<std::string, std::string> restart_after_faults(char** argv);

}  // namespace repdiff
