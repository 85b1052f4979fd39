#include "adapt/adapters.h"
#include "array/views.h"

namespace repdiff {
namespace {

std::string_view broadcast_hint(const Variable& a, const Variable& b, const Dataset& of_b,
                                bool is_asked_for) {
  if (!is_asked_for) {
    return a.shape.size() < b.shape.size() && repeated_like(a, b)
               ? " (--broadcast compares A with each slice of B)"
               : "";
  }
  const std::uint64_t in_a = element_count(a.shape);
  const std::uint64_t in_b = element_count(b.shape);
  if (repeated_like(b, a) || (of_b.is_headerless && in_b > 0 && in_b < in_a && in_a % in_b == 0))
    return " (for --broadcast, give the single slice first)";
  return of_b.is_headerless ? " (B holds no whole number of slices)" : "";
}

}  // namespace

void broadcast(Pair& pair, const Settings& settings) {
  for (Match& match : pair.matches) {
    if (!match.is_readable() || match.a->shape == match.b->shape) continue;
    std::optional<LazyArray> repeated =
        settings.broadcast ? repeated_like(*match.a, *match.b) : std::nullopt;
    match.is_broadcast = repeated.has_value();
    if (repeated) {
      match.a = pair.keep(match.a->with(std::move(*repeated)));
      if (match.has_truth() && (repeated = repeated_like(*match.truth, *match.a)))
        match.truth = pair.keep(match.truth->with(std::move(*repeated)));
      // The index along the first axis is B's.
      if (!match.start.empty() || !match.start_in_b.empty()) {
        match.start.insert(match.start.begin(), match.b->shape.size() - match.start.size(), 0);
        match.start.front() = match.start_in_b.empty() ? 0 : match.start_in_b.front();
      }
      continue;
    }
    match.hint = broadcast_hint(*match.a, *match.b, *pair.b, settings.broadcast);
    if (pair.b->is_headerless) match.hint += offset_hint(settings);
  }
}

}  // namespace repdiff
