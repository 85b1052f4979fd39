// The libraries inside which no stretch may begin.
#pragma once

#include <cstdint>

namespace repdiff::rounding {

// Set during a call that is to be spared wherever its code is.
extern constinit thread_local bool is_in_spared_call;

// Notes where they are. Those that the program opens later are not found.
void find_spared_libraries();

// Safe in a signal handler.
bool is_in_spared_library(std::uintptr_t instruction);

}  // namespace repdiff::rounding
