// Results as bytes, for another rank of the same program.
#pragma once

#include <cstdint>
#include <string>

#include "execute/results.h"

namespace repdiff::mpi {

struct Packet {
  // A checksum of what its sender has done so far.
  std::uint64_t history = 0;
  Payload payload;
};

std::string to_bytes(const Packet& packet);
Packet from_bytes(std::string bytes);

}  // namespace repdiff::mpi
