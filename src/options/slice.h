// The value of --slice.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace repdiff {

struct IndexRange {
  // As it was given.
  std::string text;
  bool of_a = true;
  bool of_b = true;
  // A dimension's name or an axis's number.
  std::string dimension{};
  std::optional<std::int64_t> start{};
  std::optional<std::int64_t> stop{};

  // The first index and the count along an axis of this length, as Python takes them.
  std::pair<std::uint64_t, std::uint64_t> within(std::uint64_t length) const;
};

// From "[A:|B:]DIM=START:STOP", or "DIM=INDEX" for a range of one. Nothing if it is malformed.
std::optional<IndexRange> parse_index_range(std::string_view text);

}  // namespace repdiff
