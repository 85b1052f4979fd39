#include "compare/measure.h"

#include <tbb/parallel_invoke.h>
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

Tiling tiles_for(const Variable& a, const Variable& b, const Resources& resources) {
  constexpr std::uint64_t kBytesPerThread = std::uint64_t{48} << 20;
  const auto threads = static_cast<std::uint64_t>(tbb::this_task_arena::max_concurrency());
  // A GPU needs longer tiles, for its copies to overlap with reading.
  const TileBudget budget{
      .elements = std::uint64_t{1} << (resources.device == Device::cpu ? 18 : 22),
      .bytes = resources.memory > 0 ? resources.memory / threads : kBytesPerThread};
  const auto layout = [](const Variable& v) {
    return Layout{v.grain, size_of(v.encoding.type), v.decode_cost};
  };
  return plan_tiles(a.shape, layout(a), layout(b), budget);
}

// The two sides' readers, or one reader that serves as both.
class ReaderPair {
 public:
  ReaderPair(const Operand& a, const Operand* b, bool side_by_side)
      : a_(a), side_by_side_(side_by_side) {
    if (b != nullptr) b_.emplace(*b);
  }

  void load(const Box& tile) {
    on_both([&](Reader& reader, int /*side*/) { reader.load(tile); });
  }

  std::array<const void*, 2> next(std::size_t count) {
    std::array<const void*, 2> blocks{};
    on_both([&](Reader& reader, int side) { blocks[side] = reader.next(count); });
    return {blocks[0], b_ ? blocks[1] : blocks[0]};
  }

 private:
  template <class Use>
  void on_both(Use use) {
    if (!b_ || !side_by_side_) {
      use(a_, 0);
      if (b_) use(*b_, 1);
      return;
    }
    // If both fail, A's failure must win, as it does above.
    std::array<std::exception_ptr, 2> failures;
    const auto attempt = [&](Reader& reader, int side) {
      try {
        use(reader, side);
      } catch (...) {
        failures[side] = std::current_exception();
      }
    };
    // Isolated, or the waiting thread would take on another tile and hold two in memory.
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_invoke([&] { attempt(a_, 0); }, [&] { attempt(*b_, 1); }); });
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }

  Reader a_;
  std::optional<Reader> b_;
  bool side_by_side_;
};

class Measurement {
 public:
  Measurement(const Operand& a, const Operand* b, const Gauge& gauge, const Resources& resources)
      : a_(a),
        b_(b),
        resources_(resources),
        pairing_{a.variable.encoding, other().encoding, gauge},
        tiling_(tiles_for(a.variable, other(), resources)) {}

  Summary run() {
    share_out(
        tiling_.count(), [&] { return ReaderPair(a_, b_, is_worth_two_threads()); },
        [&](ReaderPair& readers, std::uint64_t index) {
          const Summary part = run_tile(readers, tiling_[index]);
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

  Summary run_tile(ReaderPair& readers, const Box& tile) const {
    // Each string may be long.
    constexpr std::size_t kTextBlock = 256;
    const bool is_text = pairing_.a.type == DType::text;
    const std::unique_ptr<Accumulator> accumulator =
        is_text ? std::make_unique<TextAccumulator>()
                : make_accumulator(resources_.device, pairing_);
    readers.load(tile);
    for (std::uint64_t left = element_count(tile.count); left > 0;) {
      const std::size_t count =
          std::min<std::uint64_t>(left, is_text ? kTextBlock : Cursor::kMaxBlock);
      const auto [a, b] = readers.next(count);
      accumulator->add(a, b, count);
      left -= count;
      if (resources_.progress != nullptr) resources_.progress->done += count;
    }
    Summary summary = accumulator->finish();
    summary.relocate([&](std::uint64_t nth) { return tile.position_in(a_.variable.shape, nth); });
    return summary;
  }

  const Operand& a_;
  const Operand* b_;
  const Resources& resources_;
  Pairing pairing_;
  Tiling tiling_;
  std::mutex mutex_;
  Summary total_;
};

}  // namespace

Summary measure(const Operand& a, const Operand& b, const Gauge& gauge,
                const Resources& resources) {
  return Measurement(a, &b, gauge, resources).run();
}

Summary measure_alone(const Operand& operand, const Gauge& gauge, const Resources& resources) {
  return Measurement(operand, nullptr, gauge, resources).run();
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
