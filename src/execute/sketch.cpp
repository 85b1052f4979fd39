#include "execute/sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>

#include "array/decode_block.h"
#include "execute/communicator.h"
#include "kernel/kernel.h"
#include "kernel/sketch.h"
#include "model/hash.h"

namespace repdiff {
namespace {

// The level along each of the sketch's axes.
using Levels = std::vector<std::uint64_t>;

class SketchCollector {
 public:
  explicit SketchCollector(const Variable& variable)
      : variable_(variable),
        strides_(dense_strides(variable.shape)),
        axes_(variable.dtype == DType::text ? std::vector<SketchAxis>()
                                            : sketch_axes(variable.shape)) {
    for (const SketchAxis& axis : axes_) levels_.resize(levels_.size() + axis.levels);
  }

  void add_tile(TileReader& reader, const Box& tile) {
    const PreciseArithmetic precise;
    Sketcher sketcher(variable_.dtype, variable_.step > 0);
    RunWalker walker(tile, strides_);
    // The positions up to `end` lie in these levels.
    Levels levels(axes_.size());
    std::uint64_t end = 0;
    std::array<double, kSketchBlock> values{};
    reader.read(tile, [&](Blocks blocks, std::size_t count) {
      const auto* elements = static_cast<const std::byte*>(blocks[0]);
      while (count > 0) {
        auto [position, left] = walker.next(walker.step() == 1 ? count : 1);
        for (count -= left; left > 0;) {
          if (position >= end) {
            if (end > 0) merge(sketcher.take(), levels);
            end = enter_levels(position, levels);
          }
          const std::size_t taken = std::min({left, end - position, std::uint64_t{kSketchBlock}});
          add_run(sketcher, elements, std::span(values).first(taken), position);
          elements += taken * size_of(variable_.encoding.type);
          position += taken;
          left -= taken;
        }
      }
      return true;
    });
    merge(sketcher.take(), levels);
  }

  std::vector<std::uint64_t> as_words() const {
    std::vector<std::uint64_t> words((sizeof whole_ + std::span(levels_).size_bytes()) / 8);
    std::memcpy(words.data(), &whole_, sizeof whole_);
    if (!levels_.empty())
      std::memcpy(&words[sizeof whole_ / 8], levels_.data(), std::span(levels_).size_bytes());
    return words;
  }

  // Of another process.
  void merge(const std::vector<std::uint64_t>& words) {
    const auto* bytes = reinterpret_cast<const std::byte*>(words.data());
    const auto merge_next = [&]<class Sums>(Sums& own) {
      std::array<std::byte, sizeof own> other{};
      std::memcpy(other.data(), std::exchange(bytes, bytes + sizeof own), sizeof own);
      own.merge(std::bit_cast<Sums>(other));
    };
    merge_next(whole_);
    std::ranges::for_each(levels_, merge_next);
  }

  Sketch rounded() const {
    const PreciseArithmetic precise;
    Sketch sketch = whole_.rounded(variable_.step > 0);
    auto level = levels_.begin();
    for (const SketchAxis& axis : axes_) {
      std::vector<SketchPart>& parts = sketch.levels.emplace_back();
      while (parts.size() < axis.levels) parts.push_back(level++->rounded());
    }
    return sketch;
  }

 private:
  // Returns the first position after this one that lies in another level.
  std::uint64_t enter_levels(std::uint64_t position, Levels& levels) const {
    std::uint64_t end = ~std::uint64_t{0};
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      const std::uint64_t stride = strides_[axes_[k].axis];
      const std::uint64_t length = variable_.shape[axes_[k].axis];
      const std::uint64_t index = position / stride % length;
      levels[k] = index / axes_[k].width;
      const std::uint64_t next = std::min((levels[k] + 1) * axes_[k].width, length);
      end = std::min(end, position - position % stride + (next - index) * stride);
    }
    return end;
  }

  void add_run(Sketcher& sketcher, const void* elements, std::span<double> values,
               std::uint64_t position) const {
    const Encoding& encoding = variable_.encoding;
    if (encoding.type == DType::text) {
      for (std::size_t i = 0; i < values.size(); ++i)
        sketcher.add_bits(hash_of(static_cast<const std::string_view*>(elements)[i]), position + i);
      return;
    }
    const auto masked = std::bit_cast<double>(kMaskBits);
    decode_block(encoding, elements, values, masked);
    if (encoding.nan_is_missing)
      std::ranges::replace_if(
          values, [](double value) { return std::isnan(value); }, masked);
    for (std::size_t i = 0; is_wide(encoding) && i < values.size(); ++i) {
      if (std::isnan(values[i]) || (encoding.type != DType::f128 && std::fabs(values[i]) < 0x1p53))
        continue;
      const auto [low, high] = sample_of(encoding, elements, i).stored;
      sketcher.add_bits(low ^ scrambled(high), position + i);
    }
    sketcher.add(values, position);
  }

  void merge(const SketchSums& sums, const Levels& levels) {
    const std::lock_guard lock(mutex_);
    whole_.merge(sums);
    for (std::size_t k = 0, first = 0; k < axes_.size(); first += axes_[k++].levels)
      levels_[first + levels[k]].merge(sums.ordinary);
  }

  const Variable& variable_;
  Shape strides_;
  std::vector<SketchAxis> axes_;
  std::mutex mutex_;
  SketchSums whole_;
  // Axis by axis.
  std::vector<PartSums<kLevelSums>> levels_;
};

}  // namespace

std::shared_ptr<const Sketch> sketch_of(const Operand& operand, const Resources& resources,
                                        Communicator* communicator) {
  if (operand.variable.sketch) return operand.variable.sketch;
  SketchCollector collector(operand.variable);
  for_each_tile({&operand, 1}, std::bind_front(&SketchCollector::add_tile, &collector), resources,
                {}, communicator);
  if (communicator != nullptr) {
    std::vector<std::uint64_t> words = collector.as_words();
    merge_at_root(communicator, words, [&](const auto& other) { collector.merge(other); });
  }
  return std::make_shared<const Sketch>(collector.rounded());
}

}  // namespace repdiff
