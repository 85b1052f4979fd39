// Code that is loaded only when a file needs it; cmake/Programs.cmake says why. A module offers one
// function.
#pragma once

#include <string>
#include <string_view>

#define REPDIFF_MODULE_ENTRY(function) extern "C" const auto repdiff_module_entry = &function

namespace repdiff {

// Where the module should be.
std::string module_path(std::string_view name);

// The address of the module's repdiff_module_entry. It stays loaded. Throws Error.
const void* load_module(std::string_view name);

template <class Function>
Function* module_entry(std::string_view name) {
  return *static_cast<Function* const*>(load_module(name));
}

}  // namespace repdiff
