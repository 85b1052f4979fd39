// Reads arrays of one shape side by side, tile by tile, on all threads.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "dataset/reader.h"
#include "options/settings.h"

namespace repdiff {

class Communicator;

// An element pointer for each operand.
using Blocks = std::span<const void* const>;

// One thread's cursors, which move in step.
class TileReader {
 public:
  TileReader(std::span<const Operand> operands, bool is_parallel, Progress* progress);

  // Calls take(blocks, count) for the tile's elements in row-major order, while it returns true.
  void read(const Box& tile, const std::function<bool(Blocks, std::size_t)>& take);

 private:
  template <class Use>
  void for_each(Use use);

  std::vector<Reader> readers_;
  std::vector<const void*> blocks_;
  std::size_t block_length_ = Cursor::kMaxBlock;
  bool is_parallel_;
  Progress* progress_;
};

// Whatever takes the tiles: the kernel, a map, a file. It is called from many threads at once.
using TileSink = std::function<void(TileReader&, const Box& tile)>;

// Gives the sink each tile once. Only a few thousand slices along `axis` are begun and unfinished
// at any time. Throws the Error of the first tile that has one.
void for_each_tile(std::span<const Operand> operands, const TileSink& sink,
                   const Resources& resources, std::optional<std::size_t> axis = {},
                   Communicator* communicator = nullptr);

// Whether equal stored bytes prove, without decoding, that the two are identical.
bool have_equal_bytes(const Operand& a, const Operand& b, const Resources& resources,
                      Communicator* communicator);

}  // namespace repdiff
