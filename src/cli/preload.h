// The environment that puts a command under the library in src/rounding.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace repdiff {

// Throws Error if this machine or this installation has none.
std::filesystem::path rounding_library();

// The variables to add. Programs that are perturbed leave their names in the folder `marks`.
// `scratch` is a folder for files that the variables refer to. Throws Error.
std::map<std::string, std::string> preload_variables(const std::filesystem::path& library,
                                                     const std::filesystem::path& marks,
                                                     const std::filesystem::path& scratch);

}  // namespace repdiff
