#include "adapt/sort.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "adapt/adapters.h"
#include "array/take.h"
#include "kernel/decode.h"
#include "kernel/wide.h"

namespace repdiff {
namespace {

using Indices = std::vector<std::uint64_t>;

// "line 17", "cell 16" or "index 16".
std::string point_text(const Variable& key, std::uint64_t row, std::uint64_t start) {
  return key.locate
             ? key.locate(row * (element_count(key.shape) / key.shape.front()))
             : (key.dimensions.empty() || key.dimensions[0].empty() ? "index" : key.dimensions[0]) +
                   " " + std::to_string(start + row);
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

// The variable's axes along the key's first.
std::vector<std::size_t> axes_along(const Variable& key, const Variable& variable) {
  const bool by_name = !key.dimensions.empty() && !key.dimensions.front().empty();
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < variable.shape.size() && !variable.is_attribute; ++axis) {
    const std::string name = variable.dimensions.empty() ? "" : variable.dimensions[axis];
    if (variable.shape[axis] != key.shape.front()) continue;
    if (by_name ? name == key.dimensions.front()
                : axes.empty() && name.empty() && lies_beside(key, variable))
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

// For a key of another length in B: names the first point that one side lacks.
void note_lone_point(Pair& pair, const Match& key) {
  const bool a_has_more = element_count(key.a->shape) > element_count(key.b->shape);
  const Operand more{(a_has_more ? pair.a : pair.b)->label, *(a_has_more ? key.a : key.b)};
  const Operand fewer{(a_has_more ? pair.b : pair.a)->label, *(a_has_more ? key.b : key.a)};
  const auto is_column = [](const Variable* v) {
    return v->shape.size() == 1 && v->dtype != DType::text && v->dtype != DType::f128;
  };
  if (!is_column(key.a) || !is_column(key.b)) return;
  const auto numbers = [](const Operand& side) {
    return naming_file(side.label, [&] { return all_numbers(side.variable); });
  };
  std::vector<double> others = numbers(fewer);
  std::erase_if(others, [](double value) { return std::isnan(value); });
  tbb::parallel_sort(others);
  const std::vector<double> own = numbers(more);
  const auto lone = std::ranges::find_if(
      own, [&](double value) { return !std::ranges::binary_search(others, value); });
  if (lone == own.end()) return;
  pair.notes.push_back(
      fmt::format("only {} has the point with {} {}", a_has_more ? "A" : "B", key.a->name, *lone));
}

Keys find_keys(Pair& pair, const std::string& names, const std::string& piece, const Scope& scope) {
  Keys keys;
  for (const std::string_view name : split(names, ',')) {
    const Match key = auxiliary_variable(pair, std::string(name), piece, scope, true);
    if (key.a == nullptr) return {};
    if (key.b == nullptr)
      throw Error(fmt::format("{}: it has no variable {} to sort by", pair.b->label, name));
    const Variable& first = keys.a.empty() ? *key.a : *keys.a.front();
    if (key.a->shape.empty() || key.a->shape.size() > 2) {
      throw Error(fmt::format(
          "{}: cannot sort by {}, whose shape is {}; a key has a value or a row for each point",
          pair.a->label, name, shape_text(key.a->shape)));
    }
    if (const auto axes = axes_along(first, *key.a); axes.empty() || axes.front() != 0)
      throw Error(
          fmt::format("{}: {} and {} do not lie along one dimension; give --sort-by for each",
                      pair.a->label, first.name, name));
    keys.a.push_back(key.a);
    // With another shape, the key itself fails.
    if (key.b->shape == key.a->shape) keys.b.push_back(key.b);
    if (key.b->shape != key.a->shape && keys.a.size() == 1) note_lone_point(pair, key);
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

// For one --sort-by: its first key, and for each index in A the other sides' of the same point.
struct Order {
  const Variable* key;
  std::shared_ptr<const Indices> in_b;
  std::shared_ptr<const Indices> in_truth;
};

// Along each axis, the first order that fits.
void reorder(Pair& pair, Match& match, std::vector<Order> orders) {
  // Groups may each have a dimension of one name, so a variable's own key comes first.
  std::ranges::stable_sort(orders, {},
                           [&](const Order& order) { return !lies_beside(*order.key, *match.a); });
  const Shape shape = match.a->shape;
  std::set<std::size_t> done;
  for (const Order& order : orders) {
    for (const std::size_t axis : axes_along(*order.key, *match.a)) {
      if (!done.insert(axis).second) continue;
      const auto apply = [&](const Variable*& side, const std::shared_ptr<const Indices>& indices) {
        // Under --broadcast it has one more axis in front.
        const std::size_t own = axis + (side->shape.size() > shape.size() ? 1 : 0);
        if (indices && own < side->shape.size() && side->shape[own] == shape[axis])
          side = pair.keep(side->with(take(*side, own, indices)));
      };
      apply(match.b, order.in_b);
      if (match.has_truth()) apply(match.truth, order.in_truth);
    }
  }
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
  std::map<std::string, std::vector<Order>> by_piece;
  for (std::size_t i = 0; i < scope.settings.sort_keys.size(); ++i) {
    const std::string& names = scope.settings.sort_keys[i];
    for (const std::string& piece : pieces_with(pair, names.substr(0, names.find(',')))) {
      const Keys keys = find_keys(pair, names, piece, scope);
      if (keys.a.empty()) continue;
      scope.usage.note_sort(i);
      const Indices in_a = sorted_indices(pair.a->label, keys.a, keys.start_in_a);
      const Order& order = by_piece[piece].emplace_back(
          Order{keys.a.front(), partners_of(in_a, pair.b, keys.b, keys.start_in_b),
                partners_of(in_a, pair.truth, keys.truth, keys.start_in_a)});
      pair.is_reordered |= order.in_b && !std::ranges::is_sorted(*order.in_b);
    }
  }
  for (Match& match : pair.matches) {
    if (match.is_readable() && by_piece.contains(match.a->origin.piece))
      reorder(pair, match, by_piece.at(match.a->origin.piece));
  }
}

}  // namespace repdiff
