// Summarises pairs that arrive block by block, on whichever processor was chosen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "kernel/config.h"
#include "kernel/summary.h"

namespace repdiff {

enum class Device : std::uint8_t { cpu, cuda };

// For one thread, and one run of pairs.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // The elements may be overwritten as soon as this returns.
  virtual void add(const void* a, const void* b, std::size_t count) = 0;

  // With the pairs numbered from 0, in the order that they were added.
  virtual Summary finish() = 0;
};

// The pairing must outlive the accumulator.
std::unique_ptr<Accumulator> make_accumulator(Device device, const Pairing& pairing);

// Throws Error, saying why, unless the device is present and computes a known sum correctly.
void check_device(Device device);

}  // namespace repdiff
