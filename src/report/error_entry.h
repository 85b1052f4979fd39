// Where error enters a computation, as against where it has merely piled up.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/result.h"
#include "report/growth.h"

namespace repdiff {

// A layer whose error stands out from that of all before it.
struct Jump {
  const VariableResult* layer = nullptr;
  // How many times greater it is. Infinite for a NaN or another shape.
  double factor = 0;
};

// The variables that were compared, and whose order of computation is known.
std::vector<const VariableResult*> ordered_layers(const FileResult& file);

// In order.
std::vector<Jump> jumps_in(const FileResult& file);

// The greatest jump up to the first that fails. None in a file that passes.
std::optional<Jump> error_entry(const FileResult& file);

// "error enters at h.2.mlp: rel-diff 5.1e-04, 900 times what came before"
std::string entry_text(const Jump& jump);

// The layers' differences as slices, for a chart. The first that fails is where error enters.
Slices slices_of_layers(const FileResult& file);

}  // namespace repdiff
