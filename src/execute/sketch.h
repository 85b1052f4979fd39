// Reads an array for its sketch, on threads and ranks.
#pragma once

#include <memory>

#include "execute/tiles.h"
#include "model/sketch.h"

namespace repdiff {

// The one that it has, if it comes from a fingerprint. Only the root's is whole. Throws Error.
std::shared_ptr<const Sketch> sketch_of(const Operand& operand, const Resources& resources,
                                        Communicator* communicator);

}  // namespace repdiff
