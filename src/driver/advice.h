// What a failure suggests must accept that failure, and loosen nothing else.
#pragma once

#include "adapt/pair.h"
#include "model/result.h"
#include "options/scope.h"

namespace repdiff {

// Sets VariableResult::diagnosis, while the pair's files are still open.
void add_diagnoses(const Pair& pair, FileResult& result, const Scope& scope);

}  // namespace repdiff
