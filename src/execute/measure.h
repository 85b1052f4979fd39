// Feeds the tiles of some arrays to the kernel, and merges what it finds.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "execute/slices.h"
#include "execute/tiles.h"
#include "kernel/config.h"

namespace repdiff {

// Two of the operands, by number, and what to gather of them.
struct Probe {
  std::size_t a = 0;
  std::size_t b = 0;
  KernelConfig config;
  // Null for no slices.
  FinishSlice finish_slice{};
  // If it has several bounds, each slice takes its `atol` from its own.
  std::span<const Bounds> envelope{};
  bool finds_first_difference = false;
  bool wants_profiles = false;
};

// A result for each probe. The operands have one shape, and each is read once however many probes
// it serves. Of text, only the counts and the first difference are gathered. Only the root gets the
// slices along `axis`. Throws the Error of the first tile that has one.
std::vector<Measured> measure(std::span<const Operand> operands, std::span<const Probe> probes,
                              const Resources& resources, std::optional<std::size_t> axis = {},
                              Communicator* communicator = nullptr);

}  // namespace repdiff
