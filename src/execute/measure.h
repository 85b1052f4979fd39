// Step 3: runs the tiles of some variables on all threads, and merges what they find.
#pragma once

#include <span>
#include <vector>

#include "array/reader.h"
#include "execute/communicator.h"
#include "execute/results.h"
#include "execute/slices.h"
#include "options/settings.h"

namespace repdiff {

// Two of the operands, by number, and what to gather of them.
struct Probe {
  std::size_t a = 0;
  std::size_t b = 0;
  KernelConfig config;
  // Those of all probes go along one axis. In a team, only the root's is filled.
  SliceCollector* slices = nullptr;
  bool finds_first_difference = false;
};

// The operands have one shape, and each is read once however many probes it serves. Of text, only
// the counts and the first difference are gathered. Throws the Error of the first tile that has
// one.
std::vector<Measured> measure(std::span<const Operand> operands, std::span<const Probe> probes,
                              const Resources& resources, Communicator* communicator);

Summary measure(const Operand& a, const Operand& b, const KernelConfig& config,
                const Resources& resources, Communicator* communicator = nullptr);

// Whether equal stored bytes prove, without decoding, that the two are identical.
bool stored_alike(const Operand& a, const Operand& b, Communicator* communicator);

// One element, for showing.
Value value_at(const Operand& operand, std::uint64_t position);

}  // namespace repdiff
