#include <fmt/format.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzma.h>

#include <algorithm>
#include <array>

#include "array/buffer.h"
#include "formats/vtk/values.h"

namespace repdiff::vtk {
namespace {

using Bytes = std::span<std::byte>;

// For each place in a group of four characters, what each adds to its three bytes, with the first
// byte lowest. A character that is no base64 sets the fourth.
constexpr auto kBase64 = [] {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<std::array<std::uint32_t, 256>, 4> tables{};
  for (std::size_t place = 0; place < 4; ++place) {
    tables[place].fill(1U << 24);
    for (std::uint32_t digit = 0; digit < 64; ++digit) {
      tables[place][static_cast<std::size_t>(kDigits[digit])] =
          __builtin_bswap32(digit << (26 - 6 * place));
    }
  }
  return tables;
}();

// Without the padding, and with it.
constexpr std::uint64_t digits_for(std::uint64_t bytes) { return (4 * bytes + 2) / 3; }
constexpr std::uint64_t base64_size(std::uint64_t bytes) { return (bytes + 2) / 3 * 4; }

// Decodes any part of the base64 text that starts at `start`.
struct Base64Reader {
  File file;
  std::uint64_t start;
  std::vector<unsigned char> text{};

  void operator()(std::uint64_t offset, Bytes into) {
    const std::size_t skipped = offset % 3;
    const std::size_t size = skipped + into.size();
    const std::size_t length = base64_size(size);
    text.resize(std::max(text.size(), length));
    file->read(start + offset / 3 * 4, std::as_writable_bytes(std::span(text).first(length)));
    // Padding may only stand for bytes that nobody asked for.
    for (std::size_t i = digits_for(size); i < length; ++i) {
      if (text[i] == '=') text[i] = 'A';
    }
    std::uint32_t all = 0;
    unsigned char* to = text.data();
    for (const unsigned char *from = to, *end = to + length; from < end; from += 4, to += 3) {
      const std::uint32_t group =
          kBase64[0][from[0]] | kBase64[1][from[1]] | kBase64[2][from[2]] | kBase64[3][from[3]];
      std::memcpy(to, &group, 4);
      all |= group;
    }
    if (all >> 24 != 0) throw Error("its base64 holds a character that does not belong there");
    if (!into.empty()) std::memcpy(into.data(), &text[skipped], into.size());
  }
};

bool inflate_zlib(Bytes from, Bytes to) {
  thread_local const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)>
      state(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state) throw std::bad_alloc();
  std::size_t used = 0;
  return libdeflate_zlib_decompress_ex(state.get(), from.data(), from.size(), to.data(), to.size(),
                                       &used, nullptr) == LIBDEFLATE_SUCCESS &&
         used == from.size();
}

bool inflate_lz4(Bytes from, Bytes to) {
  const int size = static_cast<int>(to.size());
  return LZ4_decompress_safe(reinterpret_cast<char*>(from.data()),
                             reinterpret_cast<char*>(to.data()), static_cast<int>(from.size()),
                             size) == size;
}

bool inflate_lzma(Bytes from, Bytes to) {
  std::uint64_t memory = 1 << 28;
  std::size_t used = 0;
  std::size_t made = 0;
  return lzma_stream_buffer_decode(
             &memory, 0, nullptr, reinterpret_cast<std::uint8_t*>(from.data()), &used, from.size(),
             reinterpret_cast<std::uint8_t*>(to.data()), &made, to.size()) == LZMA_OK &&
         used == from.size() && made == to.size();
}

auto codec_named(const std::string& name) {
  if (name == "vtkZLibDataCompressor") return &inflate_zlib;
  if (name == "vtkLZ4DataCompressor") return &inflate_lz4;
  if (name == "vtkLZMADataCompressor") return &inflate_lzma;
  throw Error(fmt::format("the compressor {} is not known", excerpt(name, 0)));
}

struct Blocks {
  bool (*inflate)(Bytes, Bytes);
  std::uint64_t block_size;
  std::uint64_t size;
  // Where each starts, and where the last ends.
  std::vector<std::uint64_t> starts;

  std::uint64_t size_of(std::uint64_t block) const {
    return std::min(block_size, size - block * block_size);
  }
};

class BlockReader {
 public:
  BlockReader(std::shared_ptr<const Blocks> blocks, ReadBytes read)
      : blocks_(std::move(blocks)), read_(std::move(read)) {}

  void operator()(std::uint64_t offset, Bytes into) {
    while (!into.empty()) {
      const std::uint64_t block = offset / blocks_->block_size;
      const std::uint64_t skipped = offset % blocks_->block_size;
      const std::uint64_t size = blocks_->size_of(block);
      const std::size_t taken = std::min<std::uint64_t>(size - skipped, into.size());
      if (taken == size) {
        decode(block, into.first(size));
      } else {
        if (held_ != block) {
          held_.reset();
          plain_.resize(size);
          decode(block, plain_);
          held_ = block;
        }
        std::memcpy(into.data(), &plain_[skipped], taken);
      }
      offset += taken;
      into = into.subspan(taken);
    }
  }

 private:
  void decode(std::uint64_t block, Bytes into) {
    const std::size_t size = blocks_->starts[block + 1] - blocks_->starts[block];
    packed_.resize(std::max(packed_.size(), size));
    read_(blocks_->starts[block], {packed_.data(), size});
    const LibraryCall call;
    if (!blocks_->inflate({packed_.data(), size}, into))
      throw Error(fmt::format("compressed block {} is damaged", block));
  }

  std::shared_ptr<const Blocks> blocks_;
  ReadBytes read_;
  std::optional<std::uint64_t> held_;
  std::vector<std::byte> packed_;
  std::vector<std::byte> plain_;
};

// Bytes in a range of the file, as they are or in base64, from `offset` in `bytes`.
struct Stream {
  File file;
  Range range;
  bool is_base64;
  std::uint64_t offset = is_base64 ? 0 : range.start;

  OpenBytes bytes() const {
    if (!is_base64) return bytes_of(file);
    return [reader = Base64Reader{file, range.start}] { return reader; };
  }

  // Where in the file the next `size` bytes end.
  std::uint64_t end_of(std::uint64_t size) const {
    const std::uint64_t end = is_base64 ? range.start + base64_size(offset + size) : offset + size;
    if (end <= range.end) return end;
    constexpr const char* kCause = "an array is shorter than its header says";
    if (range.end == file->size()) throw Damaged(std::string("truncated: ") + kCause);
    throw Error(kCause);
  }

  std::vector<std::uint64_t> take_counts(std::uint64_t count, const BinaryLayout& layout) {
    const std::size_t size = layout.header_size;
    end_of(count * size);
    std::vector<std::byte> header(count * size);
    bytes()()(offset, header);
    offset += header.size();
    std::vector<std::uint64_t> counts(count);
    for (std::size_t i = 0; i < count; ++i) {
      if (layout.big_endian) std::ranges::reverse(std::span(header).subspan(i * size, size));
      std::memcpy(&counts[i], &header[i * size], size);
      if (counts[i] >> 48 != 0) throw Error("the header of an array is damaged");
    }
    return counts;
  }

  // Writers encode the header either with the data, or on its own with padding.
  void end_header() {
    if (!is_base64 || offset % 3 == 0 ||
        file->read_some(range.start + digits_for(offset), 1) != "=")
      return;
    range.start = end_of(0);
    offset = 0;
  }
};

Blocks take_blocks(Stream& stream, const BinaryLayout& layout) {
  // LZ4 counts in ints, and no codec packs tighter than this.
  constexpr std::uint64_t kMaxBytes = (std::uint64_t{1} << 31) - 1;
  constexpr std::uint64_t kMaxRatio = 8192;
  const std::vector<std::uint64_t> header = stream.take_counts(3, layout);
  const std::vector<std::uint64_t> sizes = stream.take_counts(header[0], layout);
  stream.end_header();
  Blocks blocks{codec_named(layout.compressor), header[1], 0, {stream.offset}};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const std::uint64_t size = i + 1 == sizes.size() && header[2] > 0 ? header[2] : header[1];
    if (size > header[1] || size > sizes[i] * kMaxRatio)
      throw Error("the header of an array is damaged");
    if (std::max(size, sizes[i]) > kMaxBytes) throw Error("a compressed block has 2 GiB or more");
    blocks.size += size;
    blocks.starts.push_back(blocks.starts.back() + sizes[i]);
  }
  return blocks;
}

}  // namespace

Values binary_values(const File& file, Range range, const BinaryLayout& layout, bool is_base64,
                     DType type) {
  Stream stream{file, range, is_base64};
  Values values{.element = Element::number(type, layout.big_endian)};
  std::uint64_t size = 0;
  if (layout.compressor.empty()) {
    size = stream.take_counts(1, layout).front();
    stream.end_header();
    values.stored = {range.start, stream.end_of(size)};
    values.bytes = stream.bytes();
    values.offset = stream.offset;
  } else {
    const auto blocks = std::make_shared<const Blocks>(take_blocks(stream, layout));
    size = blocks->size;
    values.stored = {range.start, stream.end_of(blocks->starts.back() - stream.offset)};
    values.bytes = [blocks, packed = stream.bytes()] { return BlockReader(blocks, packed()); };
    values.block_size = std::min(blocks->block_size, size);
  }
  if (size % size_of(type) != 0) throw Error("an array ends within a value");
  values.count = size / size_of(type);
  if (is_base64 || !layout.compressor.empty()) {
    values.key = fmt::format("base64 {}, big-endian {}, header {}, {}", is_base64,
                             layout.big_endian, layout.header_size, layout.compressor);
    values.decode_cost = layout.compressor.empty() ? 3 : 15;
  }
  return values;
}

Values bits_of(Values bytes, std::uint64_t count) {
  if ((count + 7) / 8 != bytes.count) throw Error("an array of bits does not fit its length");
  Values bits{.element = Element::number(DType::u8), .count = count, .stored = bytes.stored};
  bits.key = "bits, " + bytes.key;
  bits.decode_cost = 3;
  bits.bytes = [bytes = std::move(bytes)] {
    return [packed = Integers(bytes)](std::uint64_t at, Bytes into) mutable {
      for (std::byte& bit : into) {
        bit = static_cast<std::byte>(packed.at(at / 8) >> (7 - at % 8) & 1);
        ++at;
      }
    };
  };
  return bits;
}

}  // namespace repdiff::vtk
