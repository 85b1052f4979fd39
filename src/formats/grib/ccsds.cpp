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
#include <numeric>
#include <utility>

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

// What one byte adds to a run of unary codes.
struct UnaryByte {
  // The zeros before each of its set bits, from the top.
  std::array<Code, 8> codes{};
  Code count = 0;
  Code zeros_after = 0;
};

constexpr auto kUnaryBytes = [] {
  std::array<UnaryByte, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    UnaryByte& entry = table[byte];
    for (unsigned bit = 128; bit > 0; bit /= 2) {
      ++entry.zeros_after;
      if ((byte & bit) != 0) entry.codes[entry.count++] = std::exchange(entry.zeros_after, 0) - 1;
    }
  }
  return table;
}();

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

  // Each code is the number of zero bits before the next set bit. They are valid until the next
  // call. A byte at a time and without branches, since the codes' lengths cannot be predicted.
  std::span<const Code> take_unary(std::size_t count) {
    const std::uint64_t start = bit_;
    Code* code = unary_.data();
    for (Code zeros = 0; code < &unary_[count]; bit_ += kPeeked) {
      if (bit_ >= 8 * window_.size()) throw_data_too_short();
      const std::uint64_t word = peek();
#pragma GCC unroll 7
      for (unsigned shift = 56; shift >= 64 - kPeeked; shift -= 8) {
        const UnaryByte& byte = kUnaryBytes[word >> shift & 255];
        std::memcpy(code, byte.codes.data(), sizeof byte.codes);
        *code = byte.codes.front() + zeros;
        code += byte.count;
        zeros = byte.zeros_after + (zeros & -static_cast<Code>(byte.count == 0));
      }
    }
    const std::span<const Code> codes(unary_.data(), count);
    bit_ = start + count + std::accumulate(codes.begin(), codes.end(), Code{0});
    return codes;
  }

 private:
  static constexpr unsigned kPeeked = 56;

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

  std::array<Code, kMaxBlockSize + kPeeked + 8> unary_{};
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
    const Code* high = in_.take_unary(samples.size()).data();
    if (width == 0) {
      std::copy_n(high, samples.size(), samples.begin());
      return;
    }
    const Code* low = low_bits_.data();
    in_.read({width}, {low_bits_.data(), samples.size()});
    for (Code& sample : samples) sample = *high++ << width | *low++;
  }

  // A pair (x, y) is numbered (x + y)(x + y + 1) / 2 + y. A reference takes the first x's place.
  void read_pairs(std::span<Code> block, bool has_reference) {
    const std::span<const Code> numbers = in_.take_unary(block.size() / 2);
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
    const Code code = in_.take_unary(1).front();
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
    // Mostly all of a block's differences together cannot reach a bound.
    if (greatest >> 24 == 0 &&
        std::accumulate(samples.begin(), samples.end(), Code{0}) + samples.size() <=
            std::size_t{2} * std::min(value, greatest - value)) {
      for (Code& sample : samples) sample = (sample / 2) ^ -(sample % 2);
#pragma GCC unroll 8
      for (Code& sample : samples) sample = value += sample;
      last_ = value;
      return;
    }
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
