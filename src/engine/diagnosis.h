// Says what the failures of a pair of files look like.
#pragma once

#include <optional>
#include <vector>

#include "adapt/pair.h"
#include "model/diagnosis.h"
#include "model/result.h"
#include "options/scope.h"

namespace repdiff {

// One for each of the pair's series whose numbers fail, without advice. It reads a small part of
// the worst few again.
std::vector<std::optional<Diagnosis>> diagnose(const Pair& pair, const FileResult& result,
                                               const Scope& scope);

// Whether it fails for values that are smaller than the noise of the rest. Its greatest
// differences then say nothing of the cause, and a limit on them would check those values no more.
bool fails_for_small_values(const VariableResult& variable);

}  // namespace repdiff
