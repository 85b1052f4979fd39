// Where `repdiff fingerprint` may write.
#pragma once

#include "policy/options.h"

namespace repdiff {

// Throws Error if that would replace anything but, under --force, a fingerprint, or would change
// what the fingerprint is of.
void check_fingerprint_path(const Arguments& arguments);

}  // namespace repdiff
