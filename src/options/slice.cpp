#include "options/slice.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "model/text.h"

namespace repdiff {
namespace {

// An empty text leaves the bound open.
bool parse_bound(std::string_view text, std::optional<std::int64_t>& bound) {
  if (text.empty()) return true;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), bound.emplace());
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

std::pair<std::uint64_t, std::uint64_t> IndexRange::within(std::uint64_t length) const {
  const auto end = static_cast<std::int64_t>(length);
  const auto index = [&](std::int64_t bound) {
    return std::clamp<std::int64_t>(bound < 0 ? end + bound : bound, 0, end);
  };
  const std::int64_t first = index(start.value_or(0));
  return {first, std::max<std::int64_t>(index(stop.value_or(end)) - first, 0)};
}

std::optional<IndexRange> parse_index_range(std::string_view text) {
  IndexRange range{std::string(text), !text.starts_with("B:"), !text.starts_with("A:")};
  if (range.of_a != range.of_b) text.remove_prefix(2);
  const std::size_t equals = text.rfind('=');
  if (equals == 0 || equals == std::string_view::npos) return std::nullopt;
  range.dimension = text.substr(0, equals);
  const std::vector<std::string_view> bounds = split(text.substr(equals + 1), ':');
  if (bounds.empty() || bounds.size() > 2 || !parse_bound(bounds.front(), range.start))
    return std::nullopt;
  if (bounds.size() == 2)
    return parse_bound(bounds.back(), range.stop) ? std::optional(range) : std::nullopt;
  if (!range.start) return std::nullopt;
  if (*range.start != -1 && *range.start < std::numeric_limits<std::int64_t>::max())
    range.stop = *range.start + 1;
  return range;
}

}  // namespace repdiff
