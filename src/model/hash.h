// A hash that is the same in every build, for finding changes that nobody has crafted.
#pragma once

#include <cstdint>
#include <string_view>

namespace repdiff {

// A bijection in which each bit depends on all.
constexpr std::uint64_t scrambled(std::uint64_t x) {
  x = (x ^ (x >> 32)) * 0xd6e8'feb8'6659'fd93;
  x = (x ^ (x >> 32)) * 0xd6e8'feb8'6659'fd93;
  return x ^ (x >> 32);
}

// `before` is the hash of the text that this one follows.
constexpr std::uint64_t hash_of(std::string_view text, std::uint64_t before = 0) {
  std::uint64_t hash = scrambled(before + text.size() + 1);
  for (std::size_t start = 0; start < text.size(); start += 8) {
    std::uint64_t word = 0;
    for (const char letter : text.substr(start, 8))
      word = word << 8 | static_cast<unsigned char>(letter);
    hash = scrambled(hash ^ word) + 1;
  }
  return hash;
}

}  // namespace repdiff
