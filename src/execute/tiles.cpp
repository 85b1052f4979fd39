#include "execute/tiles.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>

#include "execute/memory.h"
#include "execute/share_out.h"
#include "plan/tiling.h"

namespace repdiff {
namespace {

std::uint64_t thread_count() { return tbb::this_task_arena::max_concurrency(); }

Tiling tiling_for(std::span<const Operand> operands, const Resources& resources,
                  std::optional<std::size_t> axis, Communicator* communicator) {
  constexpr std::uint64_t kBytesPerSide = std::uint64_t{24} << 20;
  // A GPU needs longer tiles, for its copies to overlap with reading.
  TileBudget budget{.elements = std::uint64_t{1} << (resources.device == Device::cpu ? 18 : 22),
                    .bytes = kBytesPerSide * operands.size()};
  // The other half of a thread's share is for the chunks that it decodes.
  if (resources.memory > 0)
    budget.bytes = from_root(communicator, {resources.memory / thread_count() / 2}).front();
  // Slices and chunks take memory in proportion to the tile, which for a stream is everything.
  const bool streams = !axis && std::ranges::all_of(operands, [](const Operand& operand) {
    return operand.variable.is_stream || operand.variable.chunk_shape.empty();
  });
  std::vector<ChunkLayout> sides;
  for (const Operand& operand : operands) {
    const LazyArray& array = operand.variable;
    sides.push_back({array.chunk_shape, size_of(array.encoding.type), array.decode_cost});
    if (array.is_stream && !streams) sides.back().chunk_shape.clear();
  }
  const Shape& shape = operands.front().variable.shape;
  return axis ? plan_tiles_by(*axis, shape, sides, budget) : plan_tiles(shape, sides, budget);
}

// Of the chunk that a cursor holds.
std::uint64_t chunk_bytes(const LazyArray& array) {
  return array.is_stream || !array.holds_chunks
             ? 0
             : element_count(array.chunk_shape) * size_of(array.encoding.type);
}

// About what one thread holds while it reads such a tile.
std::uint64_t bytes_to_read(std::span<const Operand> operands, const Shape& tile, bool is_held) {
  constexpr std::uint64_t kBlockBytes = 1 << 18;
  std::uint64_t bytes = 0;
  for (const Operand& operand : operands) {
    const LazyArray& array = operand.variable;
    const std::uint64_t whole = element_count(tile) * size_of(array.encoding.type);
    const bool is_assembled =
        !array.is_stream && !array.chunk_shape.empty() && array.chunk_shape != tile;
    // A chunk is held both as it is stored and decoded.
    bytes += std::min(whole, kBlockBytes) + 2 * chunk_bytes(array) + (is_assembled ? whole : 0) +
             (is_held ? whole : 0);
  }
  return bytes;
}

// Cursors, which are opened once there is memory for their buffers.
template <class Cursors>
struct Reserved {
  std::unique_ptr<MemoryReservation> reservation;
  Cursors cursors;
};

// With too few tiles for the threads, one large and costly tile is worth decoding on several.
bool is_worth_a_thread_each(std::span<const Operand> operands, const Tiling& tiling) {
  constexpr double kLongNanoseconds = 2e7;
  const auto is_costly = [&](const Operand& operand) {
    return operand.variable.decode_cost * static_cast<double>(element_count(tiling[0].count)) >
           kLongNanoseconds;
  };
  return tiling.count() < thread_count() && std::ranges::count_if(operands, is_costly) > 1;
}

}  // namespace

TileReader::TileReader(std::span<const Operand> operands, bool is_parallel, Progress* progress)
    : readers_(operands.begin(), operands.end()),
      blocks_(operands.size()),
      is_parallel_(is_parallel),
      progress_(progress) {
  // Long enough to make few system calls, and short enough to stay in cache. Strings may be long.
  constexpr std::size_t kBytes = std::size_t{1} << 17;
  for (const Operand& operand : operands) {
    const DType type = operand.variable.encoding.type;
    block_length_ = std::min(block_length_, type == DType::text ? 256 : kBytes / size_of(type));
  }
}

template <class Use>
void TileReader::for_each(Use use) {
  if (!is_parallel_) {
    for (std::size_t i = 0; i < readers_.size(); ++i) use(i);
    return;
  }
  // If several fail, the first must win, as it does above.
  std::vector<std::exception_ptr> failures(readers_.size());
  // Isolated, or the waiting thread would take on another tile and hold two in memory.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, readers_.size(), [&](std::size_t i) {
      try {
        use(i);
      } catch (...) {
        failures[i] = std::current_exception();
      }
    });
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void TileReader::read(const Box& tile, const std::function<bool(Blocks, std::size_t)>& take) {
  for_each([&](std::size_t i) { readers_[i].load(tile); });
  for (std::uint64_t left = element_count(tile.count); left > 0;) {
    const std::size_t count = std::min<std::uint64_t>(left, block_length_);
    for_each([&](std::size_t i) { blocks_[i] = readers_[i].next(count); });
    if (!take(blocks_, count)) return;
    left -= count;
    if (progress_ != nullptr) progress_->elements.done += count;
  }
}

void for_each_tile(std::span<const Operand> operands, const TileSink& sink,
                   const Resources& resources, std::optional<std::size_t> axis,
                   Communicator* communicator) {
  const Tiling tiling = tiling_for(operands, resources, axis, communicator);
  share_out(
      communicator, tiling.count(),
      [&] {
        const Shape tile = tiling[0].count;
        const std::uint64_t bytes =
            bytes_to_read(operands, tile, axis && are_interleaved(tile, *axis));
        return Reserved<TileReader>{
            std::make_unique<MemoryReservation>(bytes, resources.memory),
            {operands, is_worth_a_thread_each(operands, tiling), resources.progress}};
      },
      [&](Reserved<TileReader>& reader, std::uint64_t index) {
        sink(reader.cursors, tiling[index]);
        return true;
      });
}

bool have_equal_bytes(const Operand& a, const Operand& b, const Resources& resources,
                      Communicator* communicator) {
  const Variable& x = a.variable;
  const Variable& y = b.variable;
  if (x.storage_key.empty() || x.storage_key != y.storage_key ||
      x.stored_pieces != y.stored_pieces || x.dtype != y.dtype || x.encoding != y.encoding) {
    return false;
  }
  using Readers = Reserved<std::array<Reader, 2>>;
  const auto open = [&] {
    return Readers{std::make_unique<MemoryReservation>(2 * chunk_bytes(x), resources.memory),
                   {Reader(a), Reader(b)}};
  };
  const auto alike = [](Readers& readers, std::uint64_t piece) {
    const auto p = readers.cursors[0].stored(piece);
    const auto q = readers.cursors[1].stored(piece);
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

}  // namespace repdiff
