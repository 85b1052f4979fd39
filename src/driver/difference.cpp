#include "driver/difference.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#include "array/decode_block.h"
#include "driver/difference_layout.h"
#include "execute/share_out.h"
#include "execute/tiles.h"
#include "formats/netcdf/classic.h"
#include "formats/netcdf/netcdf.h"
#include "kernel/kernel.h"

namespace repdiff {
namespace {

// Stands for the file among the operands, so that tiles have long runs in it whatever the chunks.
Variable flat_stand_in(const Shape& shape) {
  struct Idle final : Cursor {
    void load(const Box& /*tile*/) override {}
    const void* next(std::size_t /*count*/) override { return nullptr; }
  };
  Variable flat;
  flat.shape = shape;
  flat.encoding.type = DType::u8;
  flat.open = [] { return std::make_unique<Idle>(); };
  return flat;
}

// The same results sooner, since only SSSE3 and later can swap the bytes of a vector.
#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(Work work) {
  work();
}
#endif

template <class Work>
void run_vectorised(Work work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return run_with_avx2(work);
#endif
  work();
}

// Writes one variable. Its values are subtracted as `Float` and stored as `Stored`.
template <class Float, class Stored>
class DifferenceSink {
 public:
  DifferenceSink(const DifferenceLayout::Content& content,
                 const std::vector<std::uint64_t>& offsets, const RandomAccessOutput& output)
      : content_(content), offsets_(offsets), output_(output) {}

  void operator()(TileReader& reader, const Box& tile) const {
    const PreciseArithmetic precise;
    RunWalker runs(tile, dense_strides(content_.a->shape));
    std::vector<Bits> stored;
    std::vector<std::uint8_t> flags;
    reader.read(tile, [&](Blocks blocks, std::size_t count) {
      stored.resize(count);
      flags.resize(content_.flags ? count : 0);
      run_vectorised([&] {
        for (std::size_t i = 0; i < count; i += kStep)
          convert(blocks, i, std::min(kStep, count - i), stored, flags);
      });
      for (std::size_t i = 0; i < count;) {
        const RunWalker::Run run = runs.next(runs.step() == 1 ? count - i : 1);
        output_.write(offsets_[content_.array] + run.offset * sizeof(Bits),
                      std::as_bytes(std::span(stored).subspan(i, run.count)));
        if (content_.flags) {
          output_.write(offsets_[*content_.flags] + run.offset,
                        std::as_bytes(std::span(flags).subspan(i, run.count)));
        }
        i += run.count;
      }
      return true;
    });
  }

 private:
  using Bits = std::conditional_t<sizeof(Stored) == 4, std::uint32_t, std::uint64_t>;
  // Few enough to stay in the first-level cache through all passes.
  static constexpr std::size_t kStep = 1024;

  void convert(Blocks blocks, std::size_t first, std::size_t count, std::span<Bits> stored,
               std::span<std::uint8_t> flags) const {
    const auto elements = [&](std::size_t side, const Variable& variable) {
      return static_cast<const std::byte*>(blocks[side]) + first * size_of(variable.encoding.type);
    };
    std::array<Float, kStep> buffer;
    const std::span<Float> values(buffer.data(), count);
    if (content_.b == nullptr) {
      decode_block(content_.a->encoding, elements(0, *content_.a), values);
      std::ranges::replace_if(
          values, [](Float x) { return std::isnan(x); }, fill());
    } else {
      subtract(elements(0, *content_.a), elements(1, *content_.b), values);
    }
    for (std::size_t i = 0; i < count; ++i)
      stored[first + i] = byte_swapped(bits_as<Bits>(static_cast<Stored>(values[i])));
    if (flags.empty()) return;
    for (std::size_t i = 0; i < count; ++i) flags[first + i] = std::isfinite(values[i]) ? 0 : 1;
  }

  void subtract(const void* in_a, const void* in_b, std::span<Float> values) const {
    const Encoding& of_a = content_.a->encoding;
    const Encoding& of_b = content_.b->encoding;
    const Float absent = fill();
    if (is_wide(of_a) || is_wide(of_b)) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const Sample a = sample_of(of_a, in_a, i);
        const Sample b = sample_of(of_b, in_b, i);
        values[i] = std::isnan(a.number) && std::isnan(b.number)
                        ? absent
                        : static_cast<Float>(wide_difference(of_a, a, of_b, b));
      }
      return;
    }
    std::array<Float, kStep> a;
    std::array<Float, kStep> b;
    decode_block(of_a, in_a, std::span(a.data(), values.size()));
    decode_block(of_b, in_b, std::span(b.data(), values.size()));
    // A loop of its own, since GCC does not vectorise a subtraction under a condition.
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = a[i] - b[i];
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Float difference = a[i] == b[i] ? 0 : values[i];
      values[i] = std::isnan(a[i]) && std::isnan(b[i]) ? absent : difference;
    }
  }

  Float fill() const { return static_cast<Float>(content_.fill); }

  const DifferenceLayout::Content& content_;
  const std::vector<std::uint64_t>& offsets_;
  const RandomAccessOutput& output_;
};

TileSink sink_for(const DifferenceLayout::Content& content, DType stored,
                  const std::vector<std::uint64_t>& offsets, const RandomAccessOutput& output) {
  const auto is_plain_f32 = [](const Variable* side) {
    return side == nullptr || (side->encoding.type == DType::f32 && !side->encoding.packed);
  };
  if (stored == DType::f64) return DifferenceSink<double, double>(content, offsets, output);
  if (is_plain_f32(content.a) && is_plain_f32(content.b))
    return DifferenceSink<float, float>(content, offsets, output);
  return DifferenceSink<double, float>(content, offsets, output);
}

}  // namespace

void write_difference(const Pair& pair, const FileResult& result, Resources resources,
                      const RandomAccessOutput& output) {
  resources.device = Device::cpu;
  DifferenceLayout layout = lay_out_difference(pair, result);
  const netcdf::EncodedHeader header = netcdf::encode(layout.header);
  output.allocate(header.offsets.back());
  output.write(0, std::as_bytes(std::span(header.bytes)));

  std::ranges::stable_sort(layout.contents, {}, [](const DifferenceLayout::Content& content) {
    return std::max(content.a->read_order, content.b != nullptr ? content.b->read_order : 0);
  });
  for (const DifferenceLayout::Content& content : layout.contents) {
    if (resources.progress != nullptr)
      resources.progress->elements.total += element_count(content.a->shape);
  }
  const auto write = [&](int /*opened*/, std::uint64_t number) {
    const DifferenceLayout::Content& content = layout.contents[number];
    const Variable flat = flat_stand_in(content.a->shape);
    std::vector<Operand> operands = {{pair.a->label, *content.a}};
    if (content.b != nullptr) operands.push_back({pair.b->label, *content.b});
    operands.push_back({pair.a->label, flat});
    const DType stored = layout.header.arrays[content.array].type;
    // Isolated, or a waiting thread would start on another variable and hold two tiles.
    tbb::this_task_arena::isolate([&] {
      for_each_tile(operands, sink_for(content, stored, header.offsets, output), resources);
    });
    return true;
  };
  share_out(
      layout.contents.size(), [] { return 0; }, write);
}

bool holds_difference(const std::string& path) {
  try {
    const auto file = std::make_shared<const InputFile>(path);
    if (!netcdf::is_classic(*file)) return false;
    const std::vector<TextAttribute> all = read_netcdf(file).attributes;
    const auto source = std::ranges::find(all, "@source", &TextAttribute::name);
    return source != all.end() && source->text == kDifferenceSource &&
           std::ranges::count(all, "@history", &TextAttribute::name) == 0;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace repdiff
