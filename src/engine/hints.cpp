#include "engine/hints.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "adapt/sort.h"
#include "adapt/transpose.h"
#include "array/decode_block.h"
#include "array/views.h"
#include "dataset/metadata.h"
#include "engine/compare.h"
#include "execute/tiles.h"

namespace repdiff {
namespace {

struct Failure {
  const Match* match;
  const VariableResult* result;
};

std::string transposition_hint(const Pair& pair, std::span<const Failure> failures) {
  for (const auto& [match, result] : failures) {
    if (result->measured ||
        (match->a->shape == match->b->shape && match->a->dimensions == match->b->dimensions))
      continue;
    const std::optional<LazyArray> view = transposed_like(*match->b, *match->a);
    if (!view || view->shape != match->a->shape ||
        (match->a->dtype == DType::text) != (match->b->dtype == DType::text))
      continue;
    if (dimension_difference(*match->a, pair.a->dimensions, match->b->with(*view),
                             pair.b->dimensions)
            .empty())
      return fmt::format(
          "{} has its axes in another order in B, or others of length 1; --transpose pairs them",
          result->name);
  }
  return {};
}

// For each axis, how many values to leave out at either end of A, and of B.
struct Border {
  Shape of_a;
  Shape of_b;
};

// If the shapes differ by a halo.
std::optional<Border> added_border(const Shape& a, const Shape& b) {
  if (a.size() != b.size() || a == b) return std::nullopt;
  Border border{Shape(a.size()), Shape(a.size())};
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    const std::uint64_t excess = std::max(a[axis], b[axis]) - std::min(a[axis], b[axis]);
    if (excess % 2 != 0 || excess > 2 * std::min(a[axis], b[axis])) return std::nullopt;
    (a[axis] > b[axis] ? border.of_a : border.of_b)[axis] = excess / 2;
  }
  return border;
}

// The least border along the last axes that holds the worst value, and that the failing values
// mostly fill.
std::optional<Border> failing_border(const VariableResult& result) {
  constexpr std::uint64_t kWidest = 8;
  const Statistics& numbers = result.judgement.statistics;
  const Shape& shape = result.shape;
  if (!numbers.worst || shape.size() < 2) return std::nullopt;
  const Shape worst = unravel(numbers.worst->position, shape);
  for (std::uint64_t width = 1; width <= kWidest; ++width) {
    Shape widths(shape.size());
    Shape inner = shape;
    bool holds_worst = false;
    for (std::size_t axis = shape.size(); axis-- > 0 && shape[axis] > 4 * width;) {
      widths[axis] = width;
      inner[axis] -= 2 * width;
      holds_worst |= worst[axis] < width || worst[axis] >= shape[axis] - width;
      const std::uint64_t size = numbers.count - element_count(inner);
      if (holds_worst && numbers.failing <= size && 5 * numbers.failing >= 4 * size)
        return Border{widths, widths};
    }
  }
  return std::nullopt;
}

std::vector<std::string> ranges_for(const Border& border, const Match& match) {
  std::vector<std::string> ranges;
  for (std::size_t axis = 0; axis < border.of_a.size(); ++axis) {
    const std::uint64_t width = std::max(border.of_a[axis], border.of_b[axis]);
    if (width == 0) continue;
    const char* side = border.of_a[axis] == border.of_b[axis] ? ""
                       : border.of_a[axis] > 0                ? "A:"
                                                              : "B:";
    const std::vector<std::string>& names = match.named->dimensions;
    ranges.push_back(fmt::format(
        "{0}{1}={2}:-{2}", side,
        names.empty() || names[axis].empty() ? std::to_string(axis) : names[axis], width));
  }
  return ranges;
}

// The result for one variable with these values of --slice.
VariableResult try_ranges(const Pair& pair, const std::string& name,
                          const std::vector<std::string>& ranges, const Scope& scope) {
  Settings settings = scope.settings;
  // The pair has been renamed already.
  settings.renamings.clear();
  settings.selection.only = {literal_pattern(name)};
  settings.by.clear();
  settings.resources.progress = nullptr;
  for (const std::string& range : ranges)
    settings.ranges.push_back(parse_index_range(range).value());
  OptionUsage usage(settings);
  const std::vector<VariableResult> variables =
      compare({pair.a, {pair.b}}, {settings, usage, scope.file, scope.in_directory})
          .results.front()
          .variables;
  const auto found = std::ranges::find(variables, name, &VariableResult::name);
  return found == variables.end() ? VariableResult() : *found;
}

bool has_named_axes(const Match& match) {
  return !match.named->dimensions.empty() &&
         std::ranges::none_of(match.named->dimensions, &std::string::empty);
}

// Whether each array that a numbered axis would cut has the shapes of this one.
bool are_all_like(const Pair& pair, const Match& model) {
  return std::ranges::all_of(pair.matches, [&](const Match& match) {
    return !match.is_readable() || match.named->is_attribute || match.a->shape.empty() ||
           (match.a->shape == model.a->shape && match.b->shape == model.b->shape);
  });
}

std::string border_hint(const Pair& pair, std::span<const Failure> failures, const Scope& scope) {
  std::vector<std::string> ranges;
  const Failure* widest = nullptr;
  // Staggered variables have dimensions of their own.
  std::vector<std::string> named;
  for (const Failure& failure : failures) {
    const auto& [match, result] = failure;
    // A shape may have a likelier explanation, such as --broadcast.
    if (match->a->open_text || !match->hint.empty()) continue;
    const std::optional<Border> border =
        result->measured ? failing_border(*result) : added_border(match->a->shape, match->b->shape);
    std::vector<std::string> own =
        border ? ranges_for(*border, *match) : std::vector<std::string>();
    if (!result->measured && has_named_axes(*match))
      named.insert(named.end(), own.begin(), own.end());
    if (own.size() <= ranges.size()) continue;
    ranges = std::move(own);
    widest = &failure;
  }
  if (widest == nullptr) return {};
  const VariableResult* example = widest->result;
  const VariableResult inner = try_ranges(pair, example->name, ranges, scope);
  const Statistics& numbers = inner.judgement.statistics;
  // A bug beside an added halo must not hide the halo.
  const bool nearly_passes =
      !example->measured && numbers.failing > 0 && 10 * numbers.failing <= numbers.count;
  // A few values may agree by chance.
  constexpr std::uint64_t kFewest = 9;
  if ((!inner.judgement.passed() && !nearly_passes) || element_count(inner.shape) < kFewest)
    return {};
  const std::string finding =
      example->name + (example->measured ? " fails only in a border" : " has a border on one side");
  if (!has_named_axes(*widest->match) &&
      (scope.in_directory || !are_all_like(pair, *widest->match)))
    return finding +
           "; --slice can leave that out, but an axis's number cuts every array, so compare it on "
           "its own with --only";
  for (const std::string& range : named) {
    if (!example->measured && std::ranges::count(ranges, range) == 0) ranges.push_back(range);
  }
  for (std::string& range : ranges) range = "--slice " + shell_word(range);
  return fmt::format("{}; if that is a halo, add {}", finding, fmt::join(ranges, " "));
}

std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U;
  return bits ^ bits >> 32;
}

// Floats are rounded to single precision first, so that noise in an f64 does not count.
std::uint64_t sum_of_hashes(const Variable& variable, const void* block, std::size_t count) {
  std::uint64_t sum = 0;
  if (variable.dtype == DType::text) {
    for (const std::string_view text :
         std::span(static_cast<const std::string_view*>(block), count))
      sum += scrambled(std::hash<std::string_view>()(text));
    return sum;
  }
  std::vector<double> values(count);
  decode_block(variable.encoding, block, std::span(values));
  constexpr std::uint64_t kHalfOfDropped = std::uint64_t{1} << 28;
  for (const double value : values) {
    const auto bits = std::bit_cast<std::uint64_t>(std::isnan(value) ? 0 : value + 0.0);
    sum += scrambled(is_integer(variable.dtype) ? bits : (bits + kHalfOfDropped) >> 29);
  }
  return sum;
}

// A sum of hashes does not depend on the order.
bool is_permuted(const Pair& pair, const Match& match, const Resources& resources) {
  std::atomic<std::uint64_t> balance = 0;
  const auto add_tile = [&](TileReader& reader, const Box& tile) {
    reader.read(tile, [&](Blocks blocks, std::size_t count) {
      balance +=
          sum_of_hashes(*match.a, blocks[0], count) - sum_of_hashes(*match.b, blocks[1], count);
      return true;
    });
  };
  for_each_tile(std::array{Operand{pair.a->label, *match.a}, Operand{pair.b->label, *match.b}},
                add_tile, {.memory = resources.memory});
  return balance == 0;
}

// Whether these keys tell the first few thousand points apart.
bool can_sort_by(const Pair& pair, std::span<const Failure> keys) try {
  constexpr std::uint64_t kSample = 1 << 16;
  std::vector<Variable> samples;
  std::vector<const Variable*> pointers;
  samples.reserve(keys.size());
  for (const Failure& key : keys) {
    const Variable& a = *key.match->a;
    if (a.shape.size() != 1 || a.shape != keys.front().match->a->shape ||
        a.dimensions != keys.front().match->a->dimensions)
      return false;
    pointers.push_back(
        &samples.emplace_back(a.with(section_of(a, {{0}, {std::min(a.shape[0], kSample)}}, 0, 1))));
  }
  sorted_indices(pair.a->label, pointers);
  return true;
} catch (const Error&) {
  return false;
}

std::string order_hint(const Pair& pair, std::vector<Failure> failures,
                       const Resources& resources) {
  constexpr std::size_t kMostRead = 4;
  // Values that only change places leave a mean difference of zero, and no noise does that.
  std::erase_if(failures, [](const Failure& failure) {
    const Statistics& numbers = failure.result->judgement.statistics;
    return !failure.result->measured || numbers.failing < 2 || numbers.mismatched > 0 ||
           std::abs(numbers.mean_diff) > 1e-12 * numbers.rms_diff;
  });
  // The likeliest keys first.
  std::ranges::stable_sort(failures, {}, [](const Failure& failure) {
    const Variable& a = *failure.match->a;
    return std::tuple(a.shape.size(), is_float(a.dtype), a.role != Role::coordinate);
  });
  failures.resize(std::min(failures.size(), kMostRead));
  std::erase_if(failures, [&](const Failure& failure) {
    return !is_permuted(pair, *failure.match, resources);
  });
  if (failures.empty()) return {};
  const std::string finding =
      "B holds the values of " + failures.front().result->name + " in another order; ";
  for (std::size_t first = 0; first < failures.size(); ++first) {
    std::string names;
    for (std::size_t count = 1; first + count <= failures.size(); ++count) {
      names += (count > 1 ? "," : "") + failures[first + count - 1].result->name;
      if (can_sort_by(pair, std::span(failures).subspan(first, count)))
        return finding + "if the order does not matter, add --sort-by " + shell_word(names);
    }
  }
  return finding + "--sort-by pairs points by a variable that identifies them";
}

}  // namespace

std::string alignment_hint(const Pair& pair, const FileResult& result, const Scope& scope) try {
  if (result.verdict != Verdict::different || pair.untyped || pair.a->is_fingerprint ||
      pair.b->is_fingerprint)
    return {};
  std::vector<Failure> failures;
  for (std::size_t i = 0; i < pair.series.size(); ++i) {
    const Match& match = *pair.series[i].matches.front();
    if (result.variables[i].judgement.verdict == Verdict::different &&
        pair.series[i].labels.empty() && match.is_readable() && !match.is_broadcast &&
        !match.named->is_attribute && attribute_differences(*match.a, *match.b).empty())
      failures.push_back({&match, &result.variables[i]});
  }
  const Settings& settings = scope.settings;
  std::string hint = settings.transpose ? "" : transposition_hint(pair, failures);
  if (hint.empty() && settings.ranges.empty()) hint = border_hint(pair, failures, scope);
  if (hint.empty()) hint = order_hint(pair, std::move(failures), settings.resources);
  return hint;
} catch (const std::exception&) {
  // The verdict stands without a hint.
  return {};
}

}  // namespace repdiff
