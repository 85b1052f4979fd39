// Runs the code of each GPU thread on the host.
#pragma once

#include "kernel/samples.h"

namespace repdiff::test {

// Between barriers, blocks and threads run one after another, in an order that `seed` shuffles.
Summary simulate_gpu(const Case& input, unsigned blocks, std::uint64_t seed);

}  // namespace repdiff::test
