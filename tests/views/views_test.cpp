// Each view against a naive reference, for random shapes, tiles, block lengths and types.
#include <algorithm>
#include <bit>
#include <catch2/catch.hpp>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <string_view>

#include "array/mask.h"
#include "array/take.h"
#include "array/transpose.h"
#include "kernel/kernel.h"
#include "kernel/wide.h"

namespace repdiff {
namespace {

using Random = std::mt19937_64;
// An element's bytes or text, by its position.
using Cells = std::function<std::string(std::uint64_t)>;

// Hands out unaligned blocks, and spoils each at the next call.
class StrictCursor final : public Cursor {
 public:
  StrictCursor(Shape shape, Cells cells, bool is_text)
      : shape_(std::move(shape)), cells_(std::move(cells)), is_text_(is_text) {}

  void load(const Box& tile) override {
    spoil();
    if (tile.count.size() != shape_.size()) throw Error("a tile of another rank");
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (tile.count[axis] == 0 || tile.start[axis] + tile.count[axis] > shape_[axis])
        throw Error("a tile outside the array");
    }
    runs_ = RunWalker(tile, dense_strides(shape_));
    left_ = element_count(tile.count);
  }

  const void* next(std::size_t count) override {
    if (count > std::min<std::uint64_t>(left_, kMaxBlock)) throw Error("too long a block");
    left_ -= count;
    spoil();
    bytes_ = "?";
    texts_.resize(count);
    views_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      views_[i] = texts_[i] = cells_(runs_.next(1).offset);
      bytes_ += texts_[i];
    }
    return is_text_ ? static_cast<const void*>(views_.data()) : &bytes_[1];
  }

 private:
  void spoil() {
    std::ranges::fill(bytes_, '?');
    for (std::string& text : texts_) std::ranges::fill(text, '?');
  }

  Shape shape_;
  Cells cells_;
  bool is_text_;
  RunWalker runs_;
  std::uint64_t left_ = 0;
  std::string bytes_;
  std::vector<std::string> texts_;
  std::vector<std::string_view> views_;
};

std::string text_of(std::uint64_t position) { return "cell " + std::to_string(position); }

LazyArray array_of(const Shape& shape, const Encoding& encoding, const Cells& cells) {
  LazyArray array;
  array.dtype = encoding.type;
  array.shape = shape;
  array.encoding = encoding;
  array.storage_key = "key";
  array.open = [=] {
    return std::make_unique<StrictCursor>(shape, cells, encoding.type == DType::text);
  };
  array.open_text = [=] { return std::make_unique<StrictCursor>(shape, text_of, true); };
  array.locate = text_of;
  return array;
}

template <class T>
LazyArray column_of(DType type, const std::vector<T>& values) {
  return array_of({values.size()}, {.type = type}, [values](std::uint64_t position) {
    return std::string(reinterpret_cast<const char*>(&values[position]), sizeof(T));
  });
}

std::uint64_t scrambled(std::uint64_t x) { return std::rotl((x + 1) * 0x9e3779b97f4a7c15, 29); }

// One in four is zero.
Cells cells_of(DType type, std::uint64_t seed) {
  if (type == DType::text) return text_of;
  return [=](std::uint64_t position) {
    const std::uint64_t bits = scrambled(scrambled(position + seed));
    const std::array words = {bits, scrambled(bits)};
    if (words[1] % 4 == 0) return std::string(size_of(type), '\0');
    return std::string(reinterpret_cast<const char*>(words.data()), size_of(type));
  };
}

// From f16 up to and including `last`, but f128 only if `wide`.
Encoding random_encoding(Random& random, DType last, bool wide) {
  const auto first = static_cast<unsigned>(DType::f16);
  auto type = static_cast<DType>(first + random() % (static_cast<unsigned>(last) - first + 1));
  if (type == DType::f128 && !wide) type = DType::f32;
  Encoding encoding{.type = type};
  if (type == DType::text || type == DType::f128) return encoding;
  encoding.big_endian = random() % 3 == 0;
  encoding.packed = random() % 4 == 0;
  encoding.packing = {0.5, -1, 2};
  encoding.nan_is_missing = random() % 4 == 0;
  if (random() % 3 == 0) encoding.mask(random() % 3);
  return encoding;
}

Shape random_shape(Random& random, std::size_t least_rank) {
  Shape shape(least_rank + random() % (5 - least_rank));
  std::uint64_t room = 2500;
  for (std::uint64_t& length : shape) {
    length = 1 + random() % std::min<std::uint64_t>(room, random() % 2 == 0 ? 4 : 70);
    room /= length;
    if (random() % 50 == 0) length = 0;
  }
  std::shuffle(shape.begin(), shape.end(), random);
  return shape;
}

template <class T>
std::vector<T> random_permutation(Random& random, std::size_t count) {
  std::vector<T> all(count);
  std::iota(all.begin(), all.end(), 0);
  std::shuffle(all.begin(), all.end(), random);
  return all;
}

struct Sampled {
  Cells cells;
  LazyArray array;

  Sampled(Random& random, const Shape& shape, const Encoding& encoding)
      : cells(cells_of(encoding.type, random())), array(array_of(shape, encoding, cells)) {
    if (random() % 2 == 0) return;
    for (const std::uint64_t length : shape)
      array.chunk_shape.push_back(1 + random() % (length + 1));
  }
};

// Reads some tiles, not all to their end, and holds is_right(element, position) of each element.
template <class IsRight>
void check_tiles(Random& random, const Shape& shape, Cursor& cursor, DType type, IsRight is_right) {
  for (int round = 0; round < 3 && element_count(shape) > 0; ++round) {
    Box tile = Box::whole(shape);
    for (std::size_t axis = 0; axis < shape.size() && round != 1; ++axis) {
      tile.start[axis] = random() % shape[axis];
      tile.count[axis] = 1 + random() % (shape[axis] - tile.start[axis]);
    }
    cursor.load(tile);
    RunWalker positions(tile, dense_strides(shape));
    std::uint64_t wrong = 0;
    for (std::uint64_t left = element_count(tile.count) - (round == 0); left > 0;) {
      const std::size_t count = std::min<std::uint64_t>(left, 1 + random() % 900);
      const auto* block = static_cast<const char*>(cursor.next(count));
      for (std::size_t i = 0; i < count; ++i, block += size_of(type)) {
        wrong += !is_right(type == DType::text ? load_unaligned<std::string_view>(block)
                                               : std::string_view(block, size_of(type)),
                           positions.next(1).offset);
      }
      left -= count;
    }
    REQUIRE(wrong == 0);
  }
}

// For a view whose element at a position is the array's at source(position).
template <class Source>
void check_moved(Random& random, const Sampled& inner, const LazyArray& view, Source source) {
  REQUIRE(view.encoding == inner.array.encoding);
  REQUIRE((view.chunk_shape.empty() || view.chunk_shape.size() == view.shape.size()));
  check_tiles(random, view.shape, *view.open(), view.encoding.type,
              [&](auto cell, std::uint64_t at) { return cell == inner.cells(source(at)); });
  check_tiles(random, view.shape, *view.open_text(), DType::text,
              [&](auto cell, std::uint64_t at) { return cell == text_of(source(at)); });
  if (const std::uint64_t count = element_count(view.shape); count > 0) {
    const std::uint64_t at = random() % count;
    REQUIRE(view.locate(at) == text_of(source(at)));
  }
}

std::uint64_t position_of(const Shape& index, const Shape& shape) {
  return Box{index, Shape(shape.size(), 1)}.position_in(shape, 0);
}

void check_transposed(Random& random, const Shape& shape, const Axes& axes,
                      const Encoding& encoding) {
  const Sampled inner(random, shape, encoding);
  const LazyArray view = transposed(inner.array, axes);
  REQUIRE(view.storage_key.empty());
  const Shape strides = dense_strides(shape);
  check_moved(random, inner, view, [&](std::uint64_t at) {
    std::uint64_t source = 0;
    for (std::size_t i = axes.size(); i-- > 0; at /= shape[axes[i]])
      source += at % shape[axes[i]] * strides[axes[i]];
    return source;
  });
}

void check_taken(Random& random, const Shape& shape, std::size_t axis, const Encoding& encoding) {
  const Sampled inner(random, shape, encoding);
  const auto indices =
      std::make_shared<Shape>(random_permutation<std::uint64_t>(random, shape[axis]));
  const LazyArray view = take(inner.array, axis, indices);
  REQUIRE(
      (view.storage_key.empty() || element_count(shape) == 0 || std::ranges::is_sorted(*indices)));
  const std::uint64_t stride = dense_strides(shape)[axis];
  check_moved(random, inner, view, [&](std::uint64_t at) {
    const std::uint64_t index = at / stride % shape[axis];
    return at - index * stride + (*indices)[index] * stride;
  });
}

Summary compared(const LazyArray& a, const LazyArray& b) {
  const std::array cursors = {a.open(), b.open()};
  for (const auto& cursor : cursors) cursor->load(Box::whole(a.shape));
  const std::size_t count = element_count(a.shape);
  Summary summary;
  accumulate(summary, {a.encoding, b.encoding, {}}, cursors[0]->next(count),
             cursors[1]->next(count), count, 0);
  return summary;
}

TEST_CASE("a transposed array has the same elements along other axes") {
  Random random(1);
  for (int round = 0; round < 150; ++round) {
    const Shape shape = random_shape(random, 0);
    CAPTURE(round, shape);
    check_transposed(random, shape, random_permutation<std::size_t>(random, shape.size()),
                     random_encoding(random, DType::text, true));
  }
  // Of several bands.
  check_transposed(random, {3, 150, 70}, {0, 2, 1}, {.type = DType::f64});
  check_transposed(random, {3, 150, 70}, {2, 1, 0}, {.type = DType::f32});

  LazyArray named = array_of({2, 3, 4}, {}, text_of);
  named.dimensions = {"z", "y", "x"};
  CHECK(transposed(named, {2, 0, 1}).dimensions == std::vector<std::string>{"x", "z", "y"});
}

TEST_CASE("axes of length 1 come and go") {
  Random random(2);
  for (int round = 0; round < 40; ++round) {
    Shape shape = random_shape(random, 0);
    const Sampled inner(random, shape, random_encoding(random, DType::text, true));
    std::erase(shape, 1);
    for (std::uint64_t more = random() % 3; more > 0; --more)
      shape.insert(shape.begin() + static_cast<int>(random() % (shape.size() + 1)), 1);
    check_moved(random, inner, with_unit_axes(inner.array, shape), std::identity());
  }
  CHECK_THROWS_AS(with_unit_axes(array_of({2, 3}, {}, text_of), {3, 1, 2}), Error);
  CHECK_THROWS_AS(with_unit_axes(array_of({2, 3}, {}, text_of), {6}), Error);
}

TEST_CASE("take puts one axis in another order") {
  Random random(3);
  for (int round = 0; round < 150; ++round) {
    const Shape shape = random_shape(random, 1);
    CAPTURE(round, shape);
    check_taken(random, shape, random() % shape.size(), random_encoding(random, DType::text, true));
  }
  // Of rows that are read one by one, and of several bands.
  check_taken(random, {2, 5, 1500}, 1, {.type = DType::i16});
  check_taken(random, {2, 5000, 2}, 1, {.type = DType::f64});
}

TEST_CASE("cursors share a sorted column, and one value reads none") {
  std::uint64_t reads = 0;
  const LazyArray array = array_of({100}, {.type = DType::u8}, [&](std::uint64_t /*position*/) {
    ++reads;
    return "x";
  });
  Random random(4);
  const LazyArray view =
      take(array, 0, std::make_shared<Shape>(random_permutation<std::uint64_t>(random, 100)));
  std::vector<std::unique_ptr<Cursor>> cursors;
  for (const std::uint64_t count : {1, 10, 20}) {
    cursors.emplace_back(view.open())->load({{count}, {count}});
    cursors.back()->next(count);
    CHECK(reads == (count == 1 ? 1 : 101));
  }
}

TEST_CASE("where masks what lies outside the mask, and changes nothing inside") {
  Random random(5);
  for (int round = 0; round < 200; ++round) {
    const Shape shape = random_shape(random, 0);
    Axes axes = random_permutation<std::size_t>(random, shape.size());
    axes.resize(random() % (shape.size() + 1));
    const auto along = [&](const Shape& by_axis) {
      Shape picked;
      for (const std::size_t axis : axes) picked.push_back(by_axis[axis]);
      return picked;
    };
    CAPTURE(round, shape, axes);
    const Sampled inner(random, shape, random_encoding(random, DType::text, false));
    const Sampled mask(random, along(shape), random_encoding(random, DType::u64, true));
    std::vector<bool> inside;
    for (std::uint64_t at = 0; at < element_count(shape); ++at) {
      const std::string cell = mask.cells(position_of(along(unravel(at, shape)), mask.array.shape));
      const double flag = sample_of(mask.array.encoding, cell.data(), 0).number;
      const bool is_tiny = mask.array.dtype == DType::f128 && cell != std::string(16, '\0');
      inside.push_back((flag != 0 || is_tiny) && !std::isnan(flag));
    }

    const LazyArray view = where(inner.array, mask.array, axes);
    REQUIRE(view.dtype == inner.array.dtype);
    const auto is_text_right = [&](auto cell, std::uint64_t at) {
      return cell == (inside[at] ? text_of(at) : "");
    };
    check_tiles(random, shape, *view.open_text(), DType::text, is_text_right);
    check_tiles(random, shape, *view.open(), view.encoding.type, [&](auto cell, std::uint64_t at) {
      if (view.dtype == DType::text) return is_text_right(cell, at);
      const Sample got = sample_of(view.encoding, cell.data(), 0);
      const Sample was = sample_of(inner.array.encoding, inner.cells(at).data(), 0);
      if (!inside[at] || was.masked) return got.masked;
      return !got.masked &&
             std::bit_cast<std::uint64_t>(got.number) == std::bit_cast<std::uint64_t>(was.number) &&
             (view.encoding.type != inner.array.encoding.type || got.stored == was.stored);
    });
  }
}

TEST_CASE("the kernel counts a NaN inside the mask, and nothing outside it") {
  const LazyArray mask = column_of<float>(DType::f32, {1, 1, 1, 0, -0.0F, NAN});
  const auto a = where(column_of<float>(DType::f32, {1, NAN, NAN, NAN, 5, INFINITY}), mask, {0});
  const auto b = where(column_of<double>(DType::f64, {1, 2, NAN, 4, 6, INFINITY}), mask, {0});
  const Summary summary = compared(a, b);
  CHECK(summary.compared == 1);
  CHECK(summary.differing == 0);
  CHECK(summary.mismatched == 1);
  CHECK(summary.non_finite == 1);

  const auto c = where(column_of<float>(DType::f32, {1, NAN, NAN, 7, 8, 9}), mask, {0});
  CHECK(compared(a, c).same_bits);
}

TEST_CASE("where refuses what it cannot do") {
  const LazyArray mask = column_of<std::uint8_t>(DType::u8, {1, 0});
  CHECK_THROWS_AS(where(array_of({2}, {.type = DType::f128}, text_of), mask, {0}), Error);
  CHECK_THROWS_AS(where(mask, array_of({2}, {.type = DType::text}, text_of), {0}), Error);
  CHECK_THROWS_AS(where(array_of({3}, {}, text_of), mask, {0}), Error);
  CHECK_THROWS_AS(where(array_of({2}, {}, text_of), mask, {1}), Error);

  // A value with the sentinel's bits must not pass as masked.
  const std::uint64_t bits =
      where(array_of({2}, {.type = DType::u64}, text_of), mask, {0}).encoding.missing[0];
  const auto outside = where(column_of<std::uint64_t>(DType::u64, {1, bits}), mask, {0});
  const auto within = where(column_of<std::uint64_t>(DType::u64, {bits, 1}), mask, {0});
  CHECK(compared(outside, outside).compared == 1);
  CHECK_THROWS_AS(compared(within, within), Error);
}

}  // namespace
}  // namespace repdiff
