// Findings as bytes, for another rank of the same program.
#pragma once

#include <cstdint>
#include <string>

#include "compare/tiles/findings.h"

namespace repdiff::mpi {

struct Letter {
  // A checksum of what its sender has done so far.
  std::uint64_t history = 0;
  Parcel parcel;
};

std::string to_bytes(const Letter& letter);
Letter from_bytes(std::string bytes);

}  // namespace repdiff::mpi
