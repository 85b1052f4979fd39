// The kinds of data that the kernel is timed on, under the default rule.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kernel/config.h"

namespace repdiff {

struct Workload {
  std::string name;
  Pairing pairing;
  std::vector<std::byte> a;
  std::vector<std::byte> b;
};

std::vector<Workload> make_workloads(std::size_t count);

}  // namespace repdiff
