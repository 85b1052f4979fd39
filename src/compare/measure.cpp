#include "compare/measure.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <optional>
#include <string_view>

#include "compare/plan.h"
#include "compare/share_out.h"

namespace repdiff {
namespace {

class TextAccumulator final : public Accumulator {
 public:
  void add(const void* a, const void* b, std::size_t count) override {
    for (std::size_t i = 0; i < count; ++i) {
      if (static_cast<const std::string_view*>(a)[i] == static_cast<const std::string_view*>(b)[i])
        continue;
      ++summary_.differing;
      summary_.spots[kGreatestDiff].offer(1, summary_.count + i);
    }
    summary_.count += count;
  }
  Summary finish() override { return std::move(summary_); }

 private:
  Summary summary_;
};

Tiling tiles_for(const Variable& a, const Variable& b, const Resources& resources,
                 const SliceCollector* slices) {
  constexpr std::uint64_t kBytesPerThread = std::uint64_t{48} << 20;
  const auto threads = static_cast<std::uint64_t>(tbb::this_task_arena::max_concurrency());
  // A GPU needs longer tiles, for its copies to overlap with reading.
  const TileBudget budget{
      .elements = std::uint64_t{1} << (resources.device == Device::cpu ? 18 : 22),
      .bytes = resources.memory > 0 ? resources.memory / threads : kBytesPerThread};
  const auto layout = [](const Variable& v) {
    return Layout{v.grain, size_of(v.encoding.type), v.decode_cost};
  };
  if (slices != nullptr)
    return plan_tiles_by(slices->axis(), a.shape, layout(a), layout(b), budget);
  return plan_tiles(a.shape, layout(a), layout(b), budget);
}

class Measurement {
 public:
  Measurement(const Operand& a, const Operand* b, const Gauge& gauge, const Resources& resources,
              SliceCollector* slices)
      : a_(a),
        b_(b),
        resources_(resources),
        slices_(slices),
        pairing_{a.variable.encoding, other().encoding, gauge},
        tiling_(tiles_for(a.variable, other(), resources, slices)) {}

  Summary run() {
    share_out(
        tiling_.count(), [&] { return ReaderPair(a_, b_, is_worth_two_threads()); },
        [&](ReaderPair& readers, std::uint64_t index) {
          const Summary part = slices_ != nullptr ? run_tile_by_slice(readers, tiling_[index])
                                                  : run_tile(readers, tiling_[index]);
          const std::lock_guard lock(mutex_);
          total_.merge(part);
          return true;
        });
    return std::move(total_);
  }

 private:
  const Variable& other() const { return (b_ != nullptr ? *b_ : a_).variable; }

  // With too few tiles for the threads, one large and costly tile is worth decoding on two.
  bool is_worth_two_threads() const {
    constexpr double kLongNanoseconds = 2e7;
    const double cost = std::min(a_.variable.decode_cost, other().decode_cost);
    return tiling_.count() < static_cast<std::uint64_t>(tbb::this_task_arena::max_concurrency()) &&
           cost * static_cast<double>(element_count(tiling_[0].count)) > kLongNanoseconds;
  }

  // Calls take(a, b, count) for each block of the tile.
  template <class Take>
  void read_tile(ReaderPair& readers, const Box& tile, Take take) const {
    // Long enough to make few system calls, and short enough to stay in cache. Strings may be long.
    constexpr std::size_t kBytes = std::size_t{1} << 17;
    const std::size_t widest = std::max(size_of(pairing_.a.type), size_of(pairing_.b.type));
    const std::size_t block =
        pairing_.a.type == DType::text ? 256 : std::min(Cursor::kMaxBlock, kBytes / widest);
    readers.load(tile);
    for (std::uint64_t left = element_count(tile.count); left > 0;) {
      const std::size_t count = std::min<std::uint64_t>(left, block);
      const auto [a, b] = readers.next(count);
      take(a, b, count);
      left -= count;
      if (resources_.progress != nullptr) resources_.progress->elements.done += count;
    }
  }

  // Of the pairs that fill(accumulator) adds, which are those of `box`.
  template <class Fill>
  Summary summarise(const Box& box, Fill fill) const {
    const std::unique_ptr<Accumulator> accumulator =
        pairing_.a.type == DType::text ? std::make_unique<TextAccumulator>()
                                       : make_accumulator(resources_.device, pairing_);
    fill(*accumulator);
    Summary summary = accumulator->finish();
    summary.relocate([&](std::uint64_t nth) { return box.position_in(a_.variable.shape, nth); });
    return summary;
  }

  Summary run_tile(ReaderPair& readers, const Box& tile) const {
    return summarise(tile, [&](Accumulator& accumulator) {
      read_tile(readers, tile, [&](const void* a, const void* b, std::size_t count) {
        accumulator.add(a, b, count);
      });
    });
  }

  Summary run_tile_by_slice(ReaderPair& readers, const Box& tile) const {
    const std::size_t axis = slices_->axis();
    HeldTile held_a(tile.count, size_of(pairing_.a.type));
    HeldTile held_b(tile.count, size_of(pairing_.b.type));
    read_tile(readers, tile, [&](const void* a, const void* b, std::size_t count) {
      held_a.append(a, count);
      held_b.append(b, count);
    });
    Summary total;
    Box slice = tile;
    slice.count[axis] = 1;
    for (std::uint64_t i = 0; i < tile.count[axis]; ++i, ++slice.start[axis]) {
      const Summary part = summarise(slice, [&](Accumulator& accumulator) {
        accumulator.add(held_a.slice(axis, i), held_b.slice(axis, i), element_count(slice.count));
      });
      slices_->add(slice.start[axis], part);
      total.merge(part);
    }
    return total;
  }

  const Operand& a_;
  const Operand* b_;
  const Resources& resources_;
  SliceCollector* slices_;
  Pairing pairing_;
  Tiling tiling_;
  std::mutex mutex_;
  Summary total_;
};

}  // namespace

Summary measure(const Operand& a, const Operand& b, const Gauge& gauge, const Resources& resources,
                SliceCollector* slices) {
  return Measurement(a, &b, gauge, resources, slices).run();
}

Summary measure_alone(const Operand& operand, const Gauge& gauge, const Resources& resources) {
  return Measurement(operand, nullptr, gauge, resources, nullptr).run();
}

bool stored_alike(const Operand& a, const Operand& b) {
  const Variable& x = a.variable;
  const Variable& y = b.variable;
  if (x.storage_key.empty() || x.storage_key != y.storage_key ||
      x.stored_pieces != y.stored_pieces || x.dtype != y.dtype || x.encoding != y.encoding) {
    return false;
  }
  const auto open = [&] { return std::array{Reader(a), Reader(b)}; };
  const auto alike = [](std::array<Reader, 2>& readers, std::uint64_t piece) {
    const auto p = readers[0].stored(piece);
    const auto q = readers[1].stored(piece);
    return p && q && p->size() == q->size() &&
           (p->empty() || std::memcmp(p->data(), q->data(), p->size()) == 0);
  };
  try {
    return share_out(x.stored_pieces, open, alike);
  } catch (const Error&) {
    // Decoding will meet the same failure, and report it the same way however the bytes compare.
    return false;
  }
}

}  // namespace repdiff
