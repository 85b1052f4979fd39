#include "execute/measure.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <mutex>
#include <optional>
#include <string_view>

#include "execute/held_tile.h"
#include "execute/share_out.h"
#include "judge/statistics.h"
#include "kernel/wide.h"
#include "plan/tiling.h"

namespace repdiff {
namespace {

class TextAccumulator final : public Accumulator {
 public:
  void add(const void* a, const void* b, std::size_t count) override {
    for (std::size_t i = 0; i < count; ++i) {
      if (static_cast<const std::string_view*>(a)[i] == static_cast<const std::string_view*>(b)[i])
        continue;
      ++summary_.differing;
      summary_.argmaxes[kGreatestDiff].offer(1, summary_.count + i);
    }
    summary_.count += count;
  }
  Summary finish() override { return std::move(summary_); }

 private:
  Summary summary_;
};

std::unique_ptr<Accumulator> accumulator_for(Device device, const Pairing& pairing) {
  if (pairing.a.type == DType::text) return std::make_unique<TextAccumulator>();
  return make_accumulator(device, pairing);
}

bool has_difference(const Summary& summary) { return !summary.same_bits || summary.differing > 0; }

// The index of the first pair of a block that differs, or else `count`.
std::size_t first_difference_in(const Pairing& pairing, const void* a, const void* b,
                                std::size_t count) {
  const auto differs_within = [&](std::size_t length) {
    const auto accumulator = accumulator_for(Device::cpu, pairing);
    accumulator->add(a, b, length);
    return has_difference(accumulator->finish());
  };
  if (!differs_within(count)) return count;
  std::size_t alike = 0;
  for (std::size_t unlike = count; unlike - alike > 1;) {
    const std::size_t middle = alike + (unlike - alike) / 2;
    (differs_within(middle) ? unlike : alike) = middle;
  }
  return alike;
}

void merge(Measured& total, const Measured& part) {
  total.summary.merge(part.summary);
  if (part.first_difference &&
      (!total.first_difference || part.first_difference < total.first_difference))
    total.first_difference = part.first_difference;
}

class Measurement {
 public:
  Measurement(std::span<const Operand> operands, std::span<const Probe> probes,
              const Resources& resources, Communicator* communicator)
      : operands_(operands),
        probes_(probes),
        resources_(resources),
        communicator_(communicator),
        shape_(operands.front().variable.shape),
        totals_(probes.size()) {
    for (const Probe& probe : probes) {
      pairings_.push_back(
          {operands[probe.a].variable.encoding, operands[probe.b].variable.encoding, probe.config});
      if (probe.slices != nullptr) axis_ = probe.slices->axis();
    }
  }

  std::vector<Measured> run() {
    const Tiling tiling = plan();
    share_out(
        communicator_, tiling.count(),
        [&] { return Readers(operands_, is_worth_a_thread_each(tiling)); },
        [&](Readers& readers, std::uint64_t index) {
          const Box tile = tiling[index];
          std::vector<Measured> parts = axis_ && tile.count[*axis_] > 1
                                            ? run_tile_by_slice(readers, tile, *axis_)
                                            : run_tile(readers, tile);
          for (std::size_t p = 0; p < parts.size(); ++p) {
            if (may_hold_first_difference(p, parts[p].summary, tile))
              parts[p].first_difference = first_difference(readers, tile, p);
            const std::lock_guard lock(mutex_);
            merge(totals_[p], parts[p]);
          }
          return true;
        });
    if (communicator_ != nullptr) merge_ranks();
    return std::move(totals_);
  }

 private:
  static std::uint64_t threads() { return tbb::this_task_arena::max_concurrency(); }

  Tiling plan() const {
    constexpr std::uint64_t kBytesPerSide = std::uint64_t{24} << 20;
    // A GPU needs longer tiles, for its copies to overlap with reading.
    TileBudget budget{.elements = std::uint64_t{1} << (resources_.device == Device::cpu ? 18 : 22),
                      .bytes = kBytesPerSide * operands_.size()};
    if (resources_.memory > 0)
      budget.bytes = broadcast(communicator_, {resources_.memory / threads()}).front();
    // Slices and chunks take memory in proportion to the tile, which for a stream is everything.
    const bool streams = !axis_ && std::ranges::all_of(operands_, [](const Operand& operand) {
      return operand.variable.is_stream || operand.variable.chunk_shape.empty();
    });
    std::vector<Layout> sides;
    for (const Operand& operand : operands_) {
      const Variable& variable = operand.variable;
      sides.push_back(
          {variable.chunk_shape, size_of(variable.encoding.type), variable.decode_cost});
      if (variable.is_stream && !streams) sides.back().chunk_shape.clear();
    }
    return axis_ ? plan_tiles_by(*axis_, shape_, sides, budget) : plan_tiles(shape_, sides, budget);
  }

  // With too few tiles for the threads, one large and costly tile is worth decoding on several.
  bool is_worth_a_thread_each(const Tiling& tiling) const {
    constexpr double kLongNanoseconds = 2e7;
    const auto is_costly = [&](const Operand& operand) {
      return operand.variable.decode_cost * static_cast<double>(element_count(tiling[0].count)) >
             kLongNanoseconds;
    };
    return tiling.count() < threads() && std::ranges::count_if(operands_, is_costly) > 1;
  }

  // Calls take(blocks, count) for each block of the tile, while it returns true.
  template <class Take>
  void read_tile(Readers& readers, const Box& tile, Take take) const {
    // Long enough to make few system calls, and short enough to stay in cache. Strings may be long.
    constexpr std::size_t kBytes = std::size_t{1} << 17;
    std::size_t block = Cursor::kMaxBlock;
    for (const Operand& operand : operands_) {
      const DType type = operand.variable.encoding.type;
      block = std::min(block, type == DType::text ? 256 : kBytes / size_of(type));
    }
    readers.load(tile);
    for (std::uint64_t left = element_count(tile.count); left > 0;) {
      const std::size_t count = std::min<std::uint64_t>(left, block);
      if (!take(readers.next(count), count)) return;
      left -= count;
      if (resources_.progress != nullptr) resources_.progress->elements.done += count;
    }
  }

  // Here and in finish(), `box` lies within one slice, if there are any.
  Pairing pairing_in(std::size_t p, const Box& box) const {
    Pairing pairing = pairings_[p];
    if (const SliceCollector* slices = probes_[p].slices)
      pairing.config = slices->config(box.start[slices->axis()]);
    return pairing;
  }

  // Of an accumulator that was given the pairs of `box`.
  Summary finish(std::size_t p, Accumulator& accumulator, const Box& box) const {
    Summary summary = accumulator.finish();
    summary.relocate([&](std::uint64_t nth) { return box.position_in(shape_, nth); });
    if (SliceCollector* slices = probes_[p].slices) slices->add(box.start[slices->axis()], summary);
    return summary;
  }

  std::vector<Measured> run_tile(Readers& readers, const Box& tile) const {
    // An accumulator refers to its pairing.
    std::deque<Pairing> pairings;
    std::vector<std::unique_ptr<Accumulator>> accumulators(probes_.size());
    for (std::size_t p = 0; p < probes_.size(); ++p)
      accumulators[p] =
          accumulator_for(resources_.device, pairings.emplace_back(pairing_in(p, tile)));
    read_tile(readers, tile, [&](std::span<const void* const> blocks, std::size_t count) {
      for (std::size_t p = 0; p < probes_.size(); ++p)
        accumulators[p]->add(blocks[probes_[p].a], blocks[probes_[p].b], count);
      return true;
    });
    std::vector<Measured> parts;
    parts.reserve(probes_.size());
    for (std::size_t p = 0; p < probes_.size(); ++p)
      parts.push_back({finish(p, *accumulators[p], tile)});
    return parts;
  }

  std::vector<Measured> run_tile_by_slice(Readers& readers, const Box& tile,
                                          std::size_t axis) const {
    std::deque<HeldTile> held;
    for (const Operand& operand : operands_)
      held.emplace_back(tile.count, size_of(operand.variable.encoding.type));
    read_tile(readers, tile, [&](std::span<const void* const> blocks, std::size_t count) {
      for (std::size_t i = 0; i < held.size(); ++i) held[i].append(blocks[i], count);
      return true;
    });
    std::vector<Measured> parts(probes_.size());
    std::vector<const void*> elements(held.size());
    Box slice = tile;
    slice.count[axis] = 1;
    for (std::uint64_t index = 0; index < tile.count[axis]; ++index, ++slice.start[axis]) {
      for (std::size_t i = 0; i < held.size(); ++i) elements[i] = held[i].slice(axis, index);
      for (std::size_t p = 0; p < probes_.size(); ++p) {
        const Probe& probe = probes_[p];
        const Pairing pairing = pairing_in(p, slice);
        const auto accumulator = accumulator_for(resources_.device, pairing);
        accumulator->add(elements[probe.a], elements[probe.b], element_count(slice.count));
        parts[p].summary.merge(finish(p, *accumulator, slice));
      }
    }
    return parts;
  }

  bool may_hold_first_difference(std::size_t p, const Summary& of_tile, const Box& tile) {
    if (!probes_[p].finds_first_difference || !has_difference(of_tile)) return false;
    const std::lock_guard lock(mutex_);
    const std::optional<std::uint64_t>& so_far = totals_[p].first_difference;
    return !so_far || tile.position_in(shape_, 0) < *so_far;
  }

  // Reads the tile again, which few need.
  std::uint64_t first_difference(Readers& readers, const Box& tile, std::size_t p) const {
    std::uint64_t alike = 0;
    read_tile(readers, tile, [&](std::span<const void* const> blocks, std::size_t count) {
      const std::size_t first =
          first_difference_in(pairings_[p], blocks[probes_[p].a], blocks[probes_[p].b], count);
      alike += first;
      return first == count;
    });
    return tile.position_in(shape_, alike);
  }

  // Every process gets the totals, so that all go on alike.
  void merge_ranks() {
    TileFindings own{totals_, std::vector<SliceParts>(probes_.size())};
    for (std::size_t p = 0; p < probes_.size() && !communicator_->is_root(); ++p) {
      if (probes_[p].slices != nullptr) own.slices[p] = probes_[p].slices->take_parts();
    }
    const auto take = [&](std::size_t /*rank*/, Payload& payload) {
      TileFindings& other = std::get<TileFindings>(payload);
      for (std::size_t p = 0; p < probes_.size(); ++p) {
        merge(totals_[p], other.measured.at(p));
        if (probes_[p].slices != nullptr) probes_[p].slices->add(std::move(other.slices.at(p)));
      }
    };
    const auto answer = [&] { return TileFindings{totals_, {}}; };
    totals_ =
        std::get<TileFindings>(communicator_->exchange(std::move(own), take, answer)).measured;
    if (totals_.front().summary.count != element_count(shape_))
      throw Error("the ranks did not cut it into the same tiles");
  }

  std::span<const Operand> operands_;
  std::span<const Probe> probes_;
  const Resources& resources_;
  Communicator* communicator_;
  const Shape& shape_;
  std::vector<Pairing> pairings_;
  std::optional<std::size_t> axis_;
  std::mutex mutex_;
  std::vector<Measured> totals_;
};

}  // namespace

std::vector<Measured> measure(std::span<const Operand> operands, std::span<const Probe> probes,
                              const Resources& resources, Communicator* communicator) {
  return Measurement(operands, probes, resources, communicator).run();
}

Summary measure(const Operand& a, const Operand& b, const KernelConfig& config,
                const Resources& resources, Communicator* communicator) {
  return measure(std::array{a, b}, std::array{Probe{0, 1, config}}, resources, communicator)
      .front()
      .summary;
}

bool stored_alike(const Operand& a, const Operand& b, Communicator* communicator) {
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
    return share_out(communicator, x.stored_pieces, open, alike);
  } catch (const Error&) {
    // Decoding will meet the same failure, and report it the same way however the bytes compare.
    return false;
  }
}

Value value_at(const Operand& operand, std::uint64_t position) {
  const Variable& variable = operand.variable;
  Reader reader(operand);
  reader.load({unravel(position, variable.shape), Shape(variable.shape.size(), 1)});
  const void* element = reader.next(1);
  if (variable.dtype != DType::text)
    return value_of(sample_of(variable.encoding, element, 0), variable.dtype);
  return {.dtype = DType::text,
          .exact = std::string(*static_cast<const std::string_view*>(element))};
}

}  // namespace repdiff
