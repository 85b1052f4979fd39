// A header's text as a tree, from JSON or from Python's notation.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/box.h"

namespace repdiff {

struct Literal {
  enum class Kind : std::uint8_t { other, boolean, count, string, list, tuple, dictionary };
  static constexpr std::size_t kMaxDepth = 64;

  Kind kind = Kind::other;
  // If it is an entry of a dictionary.
  std::string key{};
  // A string's value, or how any other single value is written.
  std::string text{};
  std::uint64_t count = 0;
  std::vector<Literal> items{};

  // These throw Error if the literal is of another kind, or lacks the entry.
  const Literal& at(std::string_view name) const;
  const Literal& as(Kind expected) const;
  Shape counts() const;
  void require_unique_keys() const;
};

}  // namespace repdiff
