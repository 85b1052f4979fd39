// Recognises failures that an option for lining the runs up would explain.
#pragma once

#include <string>

#include "adapt/pair.h"
#include "model/result.h"
#include "options/scope.h"

namespace repdiff {

// A sentence that offers --transpose, --slice or --sort-by, or nothing. It may read a few of the
// variables that failed again.
std::string alignment_hint(const Pair& pair, const FileResult& result, const Scope& scope);

}  // namespace repdiff
