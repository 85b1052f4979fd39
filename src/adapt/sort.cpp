#include "adapt/sort.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "adapt/adapters.h"
#include "array/take.h"
#include "kernel/decode.h"
#include "kernel/wide.h"

namespace repdiff {
namespace {

using Indices = std::vector<std::uint64_t>;

// "line 17" or "index 16".
std::string point_text(const Variable& key, std::uint64_t row, std::uint64_t start) {
  return key.locate ? key.locate(row * (element_count(key.shape) / key.shape.front()))
                    : "index " + std::to_string(start + row);
}

// An integer that sorts as the number does; nothing for NaN or a masked value.
std::optional<std::uint64_t> sortable(const Sample& sample) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  if (sample.masked || std::isnan(sample.number)) return std::nullopt;
  if (is_signed_integer(sample.plain_type))
    return static_cast<std::uint64_t>(sign_extended(sample.plain_type, sample.stored[0])) ^ kSign;
  if (is_integer(sample.plain_type)) return sample.stored[0];
  const auto bits = std::bit_cast<std::uint64_t>(sample.number + 0.0);
  return (bits & kSign) != 0 ? ~bits : bits | kSign;
}

Indices ranks_of(const std::vector<std::string>& texts) {
  Indices order(texts.size());
  std::iota(order.begin(), order.end(), 0);
  tbb::parallel_sort(order, [&](std::uint64_t i, std::uint64_t j) { return texts[i] < texts[j]; });
  Indices ranks(texts.size());
  for (std::size_t n = 1; n < order.size(); ++n)
    ranks[order[n]] = ranks[order[n - 1]] + (texts[order[n]] != texts[order[n - 1]] ? 1 : 0);
  return ranks;
}

// Integers that sort as the key's values do, in row-major order.
Indices read_key(const std::string& label, const Variable& key, std::uint64_t start) {
  const std::uint64_t count = element_count(key.shape);
  const bool is_text = key.encoding.type == DType::text;
  Indices values(is_text ? 0 : count);
  std::vector<std::string> texts;
  Reader reader({label, key});
  reader.load(Box::whole(key.shape));
  for (std::uint64_t done = 0; done < count;) {
    const std::size_t length =
        std::min<std::uint64_t>(count - done, is_text ? 256 : Cursor::kMaxBlock);
    const void* block = reader.next(length);
    for (std::size_t i = 0; i < length; ++i, ++done) {
      if (is_text) {
        texts.emplace_back(static_cast<const std::string_view*>(block)[i]);
      } else if (const std::optional<std::uint64_t> value =
                     sortable(sample_of(key.encoding, block, i))) {
        values[done] = *value;
      } else {
        throw Error(fmt::format("{}: cannot sort by {}, which has no number at {}", label, key.name,
                                point_text(key, done / (count / key.shape.front()), start)));
      }
    }
  }
  return is_text ? ranks_of(texts) : values;
}

// What the variables that belong together with this one share, where their axes have no names: the
// columns of a table, the numbers of one kind of line, a compound's members or a group's datasets.
std::string_view family_of(const Variable& variable, const Dataset& dataset) {
  const std::string_view key = variable.key;
  if (variable.open_text) return key.substr(0, key.find_last_not_of("0123456789") + 1);
  if (!variable.owner.empty()) return variable.owner;
  return std::string_view(variable.name)
      .substr(0, dataset.keep_order ? 0 : variable.name.rfind('/') + 1);
}

// The variable's axes along the key's first.
std::vector<std::size_t> axes_along(const Variable& key, const Variable& variable,
                                    const Dataset& dataset) {
  const bool by_name = !key.dimensions.empty() && !key.dimensions.front().empty();
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < variable.shape.size() && !variable.is_attribute; ++axis) {
    const std::string name = variable.dimensions.empty() ? "" : variable.dimensions[axis];
    if (variable.shape[axis] != key.shape.front()) continue;
    if (by_name ? name == key.dimensions.front()
                : axes.empty() && name.empty() &&
                      family_of(variable, dataset) == family_of(key, dataset))
      axes.push_back(axis);
  }
  return axes;
}

// The keys of one --sort-by, on each side. A side that lacks one has none.
struct Keys {
  std::vector<const Variable*> a;
  std::vector<const Variable*> b;
  std::vector<const Variable*> truth;
  std::uint64_t start_in_a = 0;
  std::uint64_t start_in_b = 0;
};

Keys find_keys(Pair& pair, const std::string& names, const Scope& scope) {
  Keys keys;
  for (const std::string_view name : split(names, ',')) {
    const Match key = auxiliary_variable(pair, std::string(name), scope);
    if (key.a == nullptr) return {};
    if (key.b == nullptr)
      throw Error(fmt::format("{}: it has no variable {} to sort by", pair.b->label, name));
    const Variable& first = keys.a.empty() ? *key.a : *keys.a.front();
    if (key.a->shape.empty() || key.a->shape.size() > 2) {
      throw Error(fmt::format(
          "{}: cannot sort by {}, whose shape is {}; a key has a value or a row for each point",
          pair.a->label, name, shape_text(key.a->shape)));
    }
    if (const auto axes = axes_along(first, *key.a, *pair.a); axes.empty() || axes.front() != 0)
      throw Error(
          fmt::format("{}: {} and {} do not lie along one dimension; give --sort-by for each",
                      pair.a->label, first.name, name));
    keys.a.push_back(key.a);
    // With another shape, the comparison fails anyway.
    if (key.b->shape == key.a->shape) keys.b.push_back(key.b);
    if (key.has_truth() && key.truth->shape == key.a->shape) keys.truth.push_back(key.truth);
    keys.start_in_a = key.start.empty() ? 0 : key.start.front();
    keys.start_in_b = key.start_in_b.empty() ? 0 : key.start_in_b.front();
  }
  for (auto* side : {&keys.b, &keys.truth}) {
    if (side->size() != keys.a.size()) side->clear();
  }
  return keys;
}

// For each index in A, the other side's index of the same point; null if that side has no keys.
std::shared_ptr<const Indices> partners_of(const Indices& in_a, const DatasetPtr& other,
                                           std::span<const Variable* const> keys,
                                           std::uint64_t start) {
  if (keys.empty()) return nullptr;
  const Indices sorted = sorted_indices(other->label, keys, start);
  const auto partners = std::make_shared<Indices>(sorted.size());
  for (std::size_t n = 0; n < sorted.size(); ++n) (*partners)[in_a[n]] = sorted[n];
  return partners;
}

}  // namespace

Indices sorted_indices(const std::string& label, std::span<const Variable* const> keys,
                       std::uint64_t start) {
  const std::uint64_t count = keys.front()->shape.front();
  if (count == 0) return {};
  std::vector<Indices> values;
  for (const Variable* key : keys) {
    if (element_count(key->shape) == 0)
      throw Error(fmt::format("{}: cannot sort by {}, which is empty", label, key->name));
    values.push_back(read_key(label, *key, start));
  }
  // The first value goes with the index, since it decides nearly all comparisons.
  using Entry = std::pair<std::uint64_t, std::uint64_t>;
  const auto compare = [&](const Entry& x, const Entry& y) {
    std::strong_ordering order = x.first <=> y.first;
    for (auto key = values.begin(); std::is_eq(order) && key != values.end(); ++key) {
      const std::uint64_t width = key->size() / count;
      const std::uint64_t* row_x = &(*key)[x.second * width];
      const std::uint64_t* row_y = &(*key)[y.second * width];
      order = std::lexicographical_compare_three_way(row_x, row_x + width, row_y, row_y + width);
    }
    return order;
  };
  std::vector<Entry> entries(count);
  const std::uint64_t width = values.front().size() / count;
  for (std::uint64_t i = 0; i < count; ++i) entries[i] = {values.front()[i * width], i};
  tbb::parallel_sort(entries, [&](const Entry& x, const Entry& y) {
    const std::strong_ordering order = compare(x, y);
    return std::is_eq(order) ? x.second < y.second : std::is_lt(order);
  });
  const auto twin = std::ranges::adjacent_find(
      entries, [&](const Entry& x, const Entry& y) { return std::is_eq(compare(x, y)); });
  if (twin != entries.end()) {
    const Variable& first = *keys.front();
    throw Error(
        fmt::format("{}: {} and {} have duplicate keys, so --sort-by cannot pair them; add a "
                    "variable that tells them apart, as in --sort-by {},VAR",
                    label, point_text(first, twin[0].second, start),
                    point_text(first, twin[1].second, start), first.name));
  }
  Indices sorted = std::move(values.front());
  sorted.resize(count);
  std::ranges::transform(entries, sorted.begin(), &Entry::second);
  return sorted;
}

void sort_by_keys(Pair& pair, const Scope& scope) {
  std::set<std::pair<const Match*, std::size_t>> done;
  for (std::size_t i = 0; i < scope.settings.sort_keys.size(); ++i) {
    const Keys keys = find_keys(pair, scope.settings.sort_keys[i], scope);
    if (keys.a.empty()) continue;
    scope.usage.note_sort(i);
    const Indices in_a = sorted_indices(pair.a->label, keys.a, keys.start_in_a);
    const auto in_b = partners_of(in_a, pair.b, keys.b, keys.start_in_b);
    const auto in_truth = partners_of(in_a, pair.truth, keys.truth, keys.start_in_a);
    pair.is_reordered |= in_b && !std::ranges::is_sorted(*in_b);
    for (Match& match : pair.matches) {
      if (!match.is_readable()) continue;
      for (const std::size_t axis : axes_along(*keys.a.front(), *match.a, *pair.a)) {
        if (!done.emplace(&match, axis).second) continue;
        const auto reorder = [&](const Variable*& side,
                                 const std::shared_ptr<const Indices>& indices) {
          if (indices && side->shape == match.a->shape)
            side = pair.keep(side->with(take(*side, axis, indices)));
        };
        reorder(match.b, in_b);
        if (match.has_truth()) reorder(match.truth, in_truth);
      }
    }
  }
}

}  // namespace repdiff
