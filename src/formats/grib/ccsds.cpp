// CCSDS packing: the adaptive Rice code of CCSDS 121.0-B, for unsigned samples. libaec, which
// ecCodes uses, keeps a resumable state for every sample; whole blocks at a time go several times
// faster.
//
// Samples come in blocks, each with its own way of coding. With preprocessing, they are mapped
// differences from the sample before, and the first of each reference interval stands as it is.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "formats/grib/codes.h"
#include "formats/grib/unpack.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

// The bits of the header's options mask.
constexpr unsigned kLayoutInMemory = 2 | 4;  // which is for us to choose
constexpr unsigned kPreprocessed = 8;

constexpr std::size_t kMaxBlockSize = 64;
// A run of zero blocks never crosses a multiple of this many blocks.
constexpr unsigned kSegment = 64;

[[noreturn]] void throw_damaged() { throw Error("its CCSDS data is damaged"); }

class RiceReader : public BitReader {
 public:
  using BitReader::BitReader;

  // From 1 to 32 bits.
  Code take(unsigned width) {
    const auto code = static_cast<Code>(peek() >> (64 - width));
    bit_ += width;
    if (bit_ > 8 * window_.size()) throw_data_too_short();
    return code;
  }

  // Each code is the number of zero bits before the next set bit.
  void take_unary(std::span<Code> codes) {
    Code* code = codes.data();
    std::uint64_t after_last = bit_;
    for (Code* const end = code + codes.size(); code != end; bit_ += kPeeked) {
      if (bit_ >= 8 * window_.size()) throw_data_too_short();
      // Clearing the lowest bit does not wait for its position, as clearing the highest would.
      for (std::uint64_t ones = reversed(peek()) << (64 - kPeeked) >> (64 - kPeeked);
           ones != 0 && code != end; ones &= ones - 1) {
        const std::uint64_t one = bit_ + static_cast<unsigned>(std::countr_zero(ones));
        *code++ = static_cast<Code>(one - after_last);
        after_last = one + 1;
      }
    }
    bit_ = after_last;
  }

  Code take_unary() {
    Code code = 0;
    take_unary({&code, 1});
    return code;
  }

 private:
  static constexpr unsigned kPeeked = 56;

  static std::uint64_t reversed(std::uint64_t x) {
    x = (x >> 1 & 0x5555555555555555) | (x & 0x5555555555555555) << 1;
    x = (x >> 2 & 0x3333333333333333) | (x & 0x3333333333333333) << 2;
    return __builtin_bswap64((x >> 4 & 0x0f0f0f0f0f0f0f0f) | (x & 0x0f0f0f0f0f0f0f0f) << 4);
  }

  // At least kPeeked bits, from the top; zeros past the end.
  std::uint64_t peek() {
    std::uint64_t word = 0;
    if (bit_ / 8 + sizeof word <= window_.size()) {
      std::memcpy(&word, window_.view(bit_ / 8, sizeof word).data(), sizeof word);
    } else {
      window_.view_some(bit_ / 8, sizeof word).copy(reinterpret_cast<char*>(&word), sizeof word);
    }
    return __builtin_bswap64(word) << bit_ % 8;
  }
};

class CcsdsCodes final : public CodeStream {
 public:
  CcsdsCodes(const InputFile& file, const Storage& storage)
      : in_(file, storage.data),
        header_(storage.ccsds),
        bits_(storage.bits),
        option_bits_(bits_ <= 8    ? 3
                     : bits_ <= 16 ? 4
                                   : 5),
        greatest_(~Code{0} >> (32 - bits_)) {}

  void read(std::span<Code> codes) override {
    while (!codes.empty()) {
      if (unread_.empty() && codes.size() >= header_.block_size) {
        decode_block(codes.first(header_.block_size));
        codes = codes.subspan(header_.block_size);
        continue;
      }
      if (unread_.empty()) decode_block(unread_ = {spare_.data(), header_.block_size});
      const std::size_t count = std::min(codes.size(), unread_.size());
      std::copy_n(unread_.begin(), count, codes.begin());
      unread_ = unread_.subspan(count);
      codes = codes.subspan(count);
    }
  }

 private:
  void decode_block(std::span<Code> block) {
    const bool preprocessed = (header_.flags & kPreprocessed) != 0;
    const bool has_reference = preprocessed && blocks_in_interval_ == 0;
    if (zero_blocks_ == 0) read_block(block, has_reference);
    const std::span<Code> samples = block.subspan(has_reference ? 1 : 0);
    if (has_reference) last_ = block.front();
    if (zero_blocks_ > 0) {
      --zero_blocks_;
      std::ranges::fill(samples, last_);
    } else if (preprocessed) {
      undo_differences(samples);
    }
    if (++blocks_in_interval_ == header_.reference_interval) blocks_in_interval_ = 0;
  }

  void read_block(std::span<Code> block, bool has_reference) {
    const Code option = in_.take(option_bits_);
    if (option == (Code{1} << option_bits_) - 1) return in_.read({bits_}, block);
    const bool in_pairs = option == 0 && in_.take(1) == 1;
    if (has_reference) block.front() = in_.take(bits_);
    const std::span<Code> samples = block.subspan(has_reference ? 1 : 0);
    if (option > 0) {
      read_split(option - 1, samples);
    } else if (in_pairs) {
      read_pairs(block, has_reference);
    } else {
      return read_zero_run();
    }
    Code all = 0;
    for (const Code sample : samples) all |= sample;
    if (all > greatest_) throw_damaged();
  }

  // The high parts of all samples in unary, then the low `width` bits of each.
  void read_split(unsigned width, std::span<Code> samples) {
    in_.take_unary(samples);
    if (width == 0) return;
    const Code* low = low_bits_.data();
    in_.read({width}, {low_bits_.data(), samples.size()});
    for (Code& sample : samples) sample = sample << width | *low++;
  }

  // A pair (x, y) is numbered (x + y)(x + y + 1) / 2 + y. A reference takes the first x's place.
  void read_pairs(std::span<Code> block, bool has_reference) {
    const std::span<Code> numbers(low_bits_.data(), block.size() / 2);
    in_.take_unary(numbers);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      Code sum = 0;
      Code y = numbers[i];
      while (y > sum) y -= ++sum;
      if (i > 0 || !has_reference) block[2 * i] = sum - y;
      block[2 * i + 1] = y;
    }
  }

  void read_zero_run() {
    constexpr Code kRestOfSegment = 4;
    const Code code = in_.take_unary();
    const unsigned left = header_.reference_interval - blocks_in_interval_;
    zero_blocks_ = code < kRestOfSegment ? code + 1 : code;
    if (code == kRestOfSegment)
      zero_blocks_ = std::min(left, kSegment - blocks_in_interval_ % kSegment);
    if (zero_blocks_ > left) throw_damaged();
  }

  // Differences of 0, -1, 1, -2, 2, ... are numbered in turn while both signs stay in range; after
  // that the numbers count from the nearer bound.
  void undo_differences(std::span<Code> samples) {
    const Code greatest = greatest_;
    Code value = last_;
    for (Code& sample : samples) {
      const Code distance = sample / 2 + sample % 2;
      if (distance <= std::min(value, greatest - value)) [[likely]] {
        value += (sample / 2) ^ -(sample % 2);
      } else {
        value = value <= greatest / 2 ? sample : greatest - sample;
      }
      sample = value;
    }
    last_ = value;
  }

  RiceReader in_;
  const CcsdsHeader header_;
  const unsigned bits_;
  const unsigned option_bits_;
  const Code greatest_;
  unsigned blocks_in_interval_ = 0;
  unsigned zero_blocks_ = 0;
  Code last_ = 0;
  std::array<Code, kMaxBlockSize + Buffer::kSlack / sizeof(Code)> spare_{};
  decltype(spare_) low_bits_{};
  // The rest of a block that the last read ended in.
  std::span<Code> unread_;
};

}  // namespace

bool is_plain_ccsds(const Storage& storage) {
  const CcsdsHeader& header = storage.ccsds;
  return (header.flags & ~(kLayoutInMemory | kPreprocessed)) == 0 &&
         std::has_single_bit(header.block_size) && header.block_size >= 8 &&
         header.block_size <= kMaxBlockSize && header.reference_interval >= 1 &&
         header.reference_interval <= 4096;
}

std::unique_ptr<CodeStream> open_ccsds(const InputFile& file, const Storage& storage) {
  return std::make_unique<CcsdsCodes>(file, storage);
}

}  // namespace repdiff::grib
