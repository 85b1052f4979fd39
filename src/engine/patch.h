// A small box of two arrays, read again to see what their difference looks like.
#pragma once

#include <optional>
#include <vector>

#include "dataset/reader.h"

namespace repdiff {

// Shares out what may be read again of one pair of files.
class PatchBudget {
 public:
  explicit PatchBudget(std::uint64_t elements) : left_(elements) {}

  // A box of up to `size` values around a position. Nothing if its chunks cost more than is left.
  std::optional<Box> take(const Operand& a, const Operand& b, std::uint64_t position,
                          std::uint64_t size);

 private:
  std::uint64_t left_;
};

struct Patch {
  Box box;
  // In row-major order. Both are 0 where either is masked or not finite.
  std::vector<double> a{};
  std::vector<double> b{};
  std::vector<char> is_valid{};
};

// Throws Error.
Patch read_patch(const Operand& a, const Operand& b, const Box& box);

}  // namespace repdiff
