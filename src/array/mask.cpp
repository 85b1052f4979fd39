// The mask becomes an array of flags, a byte each, in the array's shape. Elements without a flag
// are replaced by a sentinel: a pattern of bits that the encoding lists as missing.
#include "array/mask.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <string_view>
#include <utility>

#include "array/gather.h"
#include "array/transpose.h"
#include "array/view_parts.h"
#include "kernel/decode.h"
#include "kernel/wide.h"

namespace repdiff {
namespace {

// The most flags that all threads share, and that each holds of a larger mask.
constexpr std::uint64_t kSharedFlags = std::uint64_t{1} << 27;
constexpr std::uint64_t kOwnFlags = std::uint64_t{1} << 24;

// Calls use(Word()), with the unsigned type of 1, 2, 4 or 8 bytes.
template <class Use>
void with_word(std::size_t size, Use use) {
  if (size == 1) return use(std::uint8_t{});
  if (size == 2) return use(std::uint16_t{});
  if (size == 4) return use(std::uint32_t{});
  return use(std::uint64_t{});
}

// From host order to the stored one, or back.
template <class Word>
Word reordered(Word bits, bool big_endian) {
  return big_endian ? static_cast<Word>(__builtin_bswap64(bits) >> (64 - 8 * sizeof bits)) : bits;
}

template <class Word>
Word word_at(const std::byte* words, std::size_t i, bool big_endian = false) {
  return reordered(load_unaligned<Word>(words + i * sizeof(Word)), big_endian);
}

// Turns `count` elements of an encoding into those of another type.
using Convert = void (*)(const Encoding& encoding, const std::byte* from, std::size_t count,
                         std::byte* to);

class ConvertedCursor final : public Cursor {
 public:
  ConvertedCursor(std::unique_ptr<Cursor> inner, const Encoding& from, DType to, Convert convert)
      : inner_(std::move(inner)), from_(from), to_(to), convert_(convert) {}

  void load(const Box& tile) override { inner_->load(tile); }
  const void* next(std::size_t count) override {
    std::byte* block = block_.take(count * size_of(to_)).data();
    convert_(from_, static_cast<const std::byte*>(inner_->next(count)), count, block);
    return block;
  }

 private:
  std::unique_ptr<Cursor> inner_;
  Encoding from_;
  DType to_;
  Convert convert_;
  Buffer block_;
};

LazyArray converted(LazyArray array, DType to, Convert convert) {
  array.open = [open = std::move(array.open), from = array.encoding, to, convert] {
    return std::make_unique<ConvertedCursor>(open(), from, to, convert);
  };
  array.encoding.type = to;
  array.encoding.big_endian = false;
  return array;
}

void flag_by_value(const Encoding& encoding, const std::byte* from, std::size_t count,
                   std::byte* flags) {
  for (std::size_t i = 0; i < count; ++i) {
    const Sample sample = sample_of(encoding, from, i);
    // An f128 may be too small for a double.
    const bool is_zero = encoding.type == DType::f128
                             ? (sample.stored[0] | sample.stored[1] << 1) == 0
                             : sample.number == 0;
    flags[i] = static_cast<std::byte>(!is_zero && !std::isnan(sample.number));
  }
}

template <class Word>
void flag_by_bits(const Encoding& encoding, const std::byte* from, std::size_t count,
                  std::byte* flags) {
  const auto all = static_cast<Word>(~Word{0});
  const bool floats = is_float(encoding.type);
  const Word magnitude = floats ? all >> 1 : all;
  // For floats that is infinity.
  const int fraction = floats ? mantissa_bits(encoding.type) : 0;
  const auto greatest = static_cast<Word>(magnitude >> fraction << fraction);
  const bool big_endian = encoding.big_endian;
  for (std::size_t i = 0; i < count; ++i) {
    const auto below = static_cast<Word>((word_at<Word>(from, i, big_endian) & magnitude) - 1);
    flags[i] = static_cast<std::byte>(below < greatest);
  }
  for (int m = 0; m < encoding.missing_count; ++m) {
    const Word missing = reordered(static_cast<Word>(encoding.missing[m]), big_endian);
    for (std::size_t i = 0; i < count; ++i)
      flags[i] &= static_cast<std::byte>(word_at<Word>(from, i) != missing);
  }
}

// The mask's flags, in the array's order of axes and 1 long along those that it lacks.
LazyArray flags_of(const LazyArray& mask, const Axes& axes, const Shape& shape) {
  if (mask.encoding.type == DType::text) throw Error("a mask must hold numbers, not text");
  Shape along(shape.size(), 1);
  Axes order;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::size_t own = std::ranges::find(axes, axis) - axes.begin();
    if (own >= std::min(axes.size(), mask.shape.size()) || mask.shape[own] != shape[axis]) continue;
    along[axis] = shape[axis];
    order.push_back(own);
  }
  if (order.size() != axes.size() || order.size() != mask.shape.size()) {
    throw Error(fmt::format("a mask of shape {} does not fit an array of shape {}",
                            shape_text(mask.shape), shape_text(shape)));
  }
  Convert convert = flag_by_value;
  if (const Encoding& encoding = mask.encoding; !encoding.packed && encoding.type != DType::f128)
    with_word(size_of(encoding.type), [&](auto word) { convert = flag_by_bits<decltype(word)>; });
  return with_unit_axes(transposed(converted(mask, DType::u8, convert), order), along);
}

// Repeats flags along their axes of length 1.
class BroadcastCursor final : public BandCursor {
 public:
  BroadcastCursor(std::unique_ptr<Cursor> flags, const std::shared_ptr<SharedCopy>& shared)
      : BandCursor({1}), shape_(shared->shape), flags_(std::move(flags), type_, shared) {}

 private:
  void start_slab(Box slab) {
    left_ = element_count(slab.count);
    Box held = Box::whole(shape_);
    const bool holds_all = left_ > 1 && element_count(shape_) <= kSharedFlags;
    for (std::size_t axis = 0; axis < shape_.size() && !holds_all; ++axis) {
      if (shape_[axis] == 1) continue;
      held.start[axis] = std::exchange(slab.start[axis], 0);
      held.count[axis] = slab.count[axis];
    }
    held_ = flags_.get(held);
    Shape strides = dense_strides(held.count);
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (shape_[axis] == 1) strides[axis] = 0;
    }
    repeats_ = 1;
    for (std::size_t axis = shape_.size(); axis-- > 0 && strides[axis] == 0;) {
      if (repeats_ * slab.count[axis] > kShortRun) break;
      repeats_ *= std::exchange(slab.count[axis], 1);
    }
    runs_ = RunWalker(slab, strides);
  }

  std::span<const std::byte> next_band(const Box& tile, std::uint64_t done) override {
    if (done == 0 || left_ == 0) start_slab(next_part(tile, done, kOwnFlags));
    const std::span<std::byte> flags =
        band_.take(std::min<std::uint64_t>(left_, kMaxBlock) / repeats_);
    left_ -= flags.size() * repeats_;
    for (std::size_t filled = 0; filled < flags.size();) {
      const RunWalker::Run run = runs_.next(flags.size() - filled);
      if (runs_.step() == 0) {
        std::fill_n(&flags[filled], run.count, held_[run.offset]);
      } else {
        gather(held_ + run.offset, runs_.step(), 1, run.count, &flags[filled]);
      }
      filled += run.count;
    }
    if (repeats_ == 1) return flags;
    const std::size_t repeats = repeats_;
    const std::span<std::byte> band = repeated_.take(flags.size() * repeats);
    // A store of fixed length is faster, and the next one overwrites what it wrote too much.
    for (std::size_t i = 0; i < flags.size(); ++i)
      std::memset(&band[i * repeats], static_cast<int>(flags[i]), kShortRun);
    return band;
  }

  static constexpr std::size_t kShortRun = 16;

  Shape shape_;
  BoxCache flags_;
  const std::byte* held_ = nullptr;
  RunWalker runs_;
  std::uint64_t left_ = 0;
  // Of each flag, along short last axes that are too many to walk.
  std::uint64_t repeats_ = 1;
  Buffer band_;
  Buffer repeated_;
};

template <class Narrow, class Wide>
void widen_integers(const Encoding& encoding, const std::byte* from, std::size_t count,
                    std::byte* to) {
  const bool big_endian = encoding.big_endian;
  for (std::size_t i = 0; i < count; ++i) {
    const auto bits = word_at<std::make_unsigned_t<Narrow>>(from, i, big_endian);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an i8 is a number.
    reinterpret_cast<Wide*>(to)[i] = static_cast<Wide>(static_cast<Narrow>(bits));
  }
}

template <float (*kValue)(std::uint16_t)>
void widen_floats(const Encoding& encoding, const std::byte* from, std::size_t count,
                  std::byte* to) {
  const bool big_endian = encoding.big_endian;
  for (std::size_t i = 0; i < count; ++i)
    reinterpret_cast<float*>(to)[i] = kValue(word_at<std::uint16_t>(from, i, big_endian));
}

// Any pattern of a short type may well be in use.
LazyArray widened(const LazyArray& array) {
  switch (array.encoding.type) {
      // clang-format off
    case DType::f16: return converted(array, DType::f32, widen_floats<f16_value>);
    case DType::bf16: return converted(array, DType::f32, widen_floats<bf16_value>);
    case DType::i8: return converted(array, DType::i16, widen_integers<std::int8_t, std::int16_t>);
    case DType::u8: return converted(array, DType::i16, widen_integers<std::uint8_t, std::int16_t>);
    case DType::i16: return converted(array, DType::i32, widen_integers<std::int16_t, std::int32_t>);
    case DType::u16: return converted(array, DType::i32, widen_integers<std::uint16_t, std::int32_t>);
    case DType::i32: return converted(array, DType::i64, widen_integers<std::int32_t, std::int64_t>);
    case DType::u32: return converted(array, DType::i64, widen_integers<std::uint32_t, std::int64_t>);
    // clang-format on
    default:
      return array;
  }
}

// Out of the reach of widened values. For floats it is a NaN that no arithmetic makes.
std::uint64_t unlikely_bits(DType type) {
  if (type == DType::f32) return 0x7fd9'5bd3;
  if (type == DType::f64) return 0x7ffd'95bd'1e99'53a7;
  return std::uint64_t{0x9d95'bd1e'9953'a7c5} >> (64 - 8 * size_of(type));
}

struct Sentinel {
  std::uint64_t bits = 0;
  bool big_endian = false;
  // Whether the array's own encoding takes these bits for a value.
  bool is_reserved = false;
  // A signalling NaN gains this bit when the kernel widens it.
  std::uint64_t quiet_bit = 0;
};

// Free of branches and of 64-bit comparisons, so that it is vectorised for any processor.
template <class Word>
void replace_unflagged(const Sentinel& sentinel, const std::byte* from, const std::uint8_t* flags,
                       std::size_t count, Word* __restrict to) {
  const Word bits = reordered(static_cast<Word>(sentinel.bits), sentinel.big_endian);
  const auto heeded = reordered(static_cast<Word>(~sentinel.quiet_bit), sentinel.big_endian);
  Word clashes = 0;
  const auto replace = [&](std::size_t first, std::size_t length) {
    for (std::size_t i = first; i < first + length; ++i) {
      const auto kept = static_cast<Word>(Word{0} - flags[i]);
      const auto unlike = static_cast<Word>((word_at<Word>(from, i) ^ bits) & kept);
      to[i] = unlike ^ bits;
      // Only zero has its top bit set after subtracting 1 and not before.
      clashes |= ((unlike & heeded) - 1) & ~(unlike & heeded) & kept;
    }
  };
  // The elements of a mapped file are not in cache yet. A prefetch past their end does no harm.
  constexpr std::size_t kLine = 64;
  constexpr std::size_t kAhead = 2048;
  constexpr std::size_t kStep = 4 * kLine / sizeof(Word);
  std::size_t done = 0;
  for (; done + kStep <= count; done += kStep) {
    for (std::size_t line = 0; line < 4; ++line)
      __builtin_prefetch(from + done * sizeof(Word) + line * kLine + kAhead);
    replace(done, kStep);
  }
  replace(done, count - done);
  if (sentinel.is_reserved && clashes >> (8 * sizeof(Word) - 1) != 0) {
    throw Error(
        fmt::format("it cannot be masked, since it holds the bits {:#x} that stand for "
                    "a masked value",
                    sentinel.bits));
  }
}

class MaskingCursor final : public Cursor {
 public:
  MaskingCursor(std::unique_ptr<Cursor> inner, std::unique_ptr<Cursor> flags, ElementType type,
                const Sentinel& sentinel)
      : inner_(std::move(inner)), flags_(std::move(flags)), type_(type), sentinel_(sentinel) {}

  void load(const Box& tile) override {
    inner_->load(tile);
    flags_->load(tile);
  }

  const void* next(std::size_t count) override {
    const auto* flags = static_cast<const std::uint8_t*>(flags_->next(count));
    const auto* from = static_cast<const std::byte*>(inner_->next(count));
    void* to = block_.take(count * type_.size).data();
    if (type_.is_text) {
      for (std::size_t i = 0; i < count; ++i) {
        static_cast<std::string_view*>(to)[i] =
            flags[i] != 0 ? load_unaligned<std::string_view>(from + i * type_.size) : "";
      }
    } else {
      with_word(type_.size, [&](auto word) {
        replace_unflagged(sentinel_, from, flags, count, static_cast<decltype(word)*>(to));
      });
    }
    return to;
  }

 private:
  std::unique_ptr<Cursor> inner_;
  std::unique_ptr<Cursor> flags_;
  ElementType type_;
  Sentinel sentinel_;
  Buffer block_;
};

// Tiles should hold whole chunks of the flags too, unless that makes them huge.
void add_chunks(LazyArray& view, const LazyArray& flags) {
  if (flags.chunk_shape.empty() || flags.is_stream) return;
  Shape both = flags.chunk_shape;
  for (std::size_t axis = 0; axis < view.chunk_shape.size(); ++axis) {
    const std::uint64_t own = view.chunk_shape[axis];
    both[axis] = std::min(view.shape[axis], (both[axis] + own - 1) / own * own);
  }
  constexpr std::uint64_t kLargeChunk = std::uint64_t{1} << 22;
  if (element_count(both) <= std::max(kLargeChunk, element_count(flags.chunk_shape)))
    view.chunk_shape = both;
  view.decode_cost += flags.decode_cost;
}

}  // namespace

LazyArray where(const LazyArray& array, const LazyArray& mask, const Axes& axes) {
  const LazyArray flags = flags_of(mask, axes, array.shape);
  if (element_count(array.shape) == 0) return array;
  if (array.encoding.type == DType::f128) throw Error("values of type f128 cannot be masked");

  const bool needs_sentinel =
      array.encoding.missing_count == 0 && array.encoding.type != DType::text;
  LazyArray source = needs_sentinel ? widened(array) : array;
  Encoding& encoding = source.encoding;
  if (needs_sentinel) encoding.mask(unlikely_bits(encoding.type));
  const bool floats = is_float(encoding.type);
  const Sentinel sentinel{
      .bits = encoding.missing[0],
      .big_endian = encoding.big_endian,
      .is_reserved = needs_sentinel && !(floats && encoding.nan_is_missing),
      .quiet_bit = floats ? std::uint64_t{1} << (mantissa_bits(encoding.type) - 1) : 0};

  const bool is_repeated = flags.shape != array.shape;
  const auto shared = std::make_shared<SharedCopy>(flags.shape);
  LazyArray view = wrapped(source, [=](std::unique_ptr<Cursor> inner, ElementType type) {
    std::unique_ptr<Cursor> cursor = flags.open();
    if (is_repeated) cursor = std::make_unique<BroadcastCursor>(std::move(cursor), shared);
    return std::make_unique<MaskingCursor>(std::move(inner), std::move(cursor), type, sentinel);
  });
  if (!is_repeated || element_count(flags.shape) > kSharedFlags) add_chunks(view, flags);
  return view;
}

}  // namespace repdiff
