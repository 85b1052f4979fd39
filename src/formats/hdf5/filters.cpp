#include "formats/hdf5/filters.h"

#include <libaec.h>
#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "dataset/fault.h"
#include "formats/hdf5/shuffle.h"
#include "model/error.h"

namespace repdiff::hdf5 {
namespace {

using Bytes = std::span<const std::byte>;
// How many bytes a decompressor wrote; nothing if it failed.
using Produced = std::optional<std::size_t>;
constexpr std::size_t kChecksumSize = 4;
constexpr std::size_t kScaleOffsetHeader = 21;

unsigned byte_at(Bytes bytes, std::size_t index) { return std::to_integer<unsigned>(bytes[index]); }

std::uint32_t little_endian_word(Bytes bytes) {
  return load_unaligned<std::uint32_t>(bytes.data());
}

bool is_compressor(const Filter& filter) {
  return filter.id != Filter::kShuffle && filter.id != Filter::kFletcher32;
}

// Options, pixels per block, bits per pixel and pixels per scan line; libaec trusts them.
bool valid_szip_parameters(const std::vector<unsigned>& values) {
  return values.size() == 4 && values[1] >= 2 && values[1] <= 32 && values[1] % 2 == 0 &&
         values[2] >= 1 && (values[2] <= 32 || values[2] == 64) && values[3] >= values[1] &&
         values[3] <= 4096;
}

bool is_known(const Filter& filter) {
  switch (filter.id) {
    case Filter::kShuffle:
      return filter.parameters.size() == 1 && filter.parameters[0] > 0;
    case Filter::kSzip:
      return valid_szip_parameters(filter.parameters);
    case Filter::kDeflate:
    case Filter::kFletcher32:
    case Filter::kLzf:
    case Filter::kZstd:
      return true;
    default:
      return false;
  }
}

// Of big-endian 16-bit words, in ones' complement arithmetic.
std::uint32_t fletcher32(Bytes bytes) {
  const auto fold = [](std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 0xffff + 1; };
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  while (!bytes.empty()) {
    const Bytes part = bytes.first(std::min<std::size_t>(bytes.size(), 1 << 16));
    for (std::size_t i = 0; i + 1 < part.size(); i += 2) {
      low += byte_at(part, i) << 8 | byte_at(part, i + 1);
      high += low;
    }
    if (part.size() % 2 != 0) {
      low += byte_at(part, part.size() - 1) << 8;
      high += low;
    }
    low = fold(low);
    high = fold(high);
    bytes = bytes.subspan(part.size());
  }
  return static_cast<std::uint32_t>(high << 16 | low);
}

Bytes verify_checksum(Bytes in) {
  if (in.size() < kChecksumSize) throw Error("a chunk is too short to hold its checksum");
  const Bytes data = in.first(in.size() - kChecksumSize);
  const std::uint32_t stored = little_endian_word(in.last(kChecksumSize));
  const std::uint32_t sum = fletcher32(data);
  // Before 1.6.3, HDF5 summed words in the host's order.
  const std::uint32_t old_sum = (sum & 0x00ff00ffU) << 8 | (sum >> 8 & 0x00ff00ffU);
  if (stored != sum && stored != old_sum) throw Error("a chunk is damaged: its checksum is wrong");
  return data;
}

void unshuffle_whole(Bytes in, std::size_t element_size, std::span<std::byte> out) {
  const std::size_t count = in.size() / element_size;
  unshuffle(in.data(), count, element_size, count, out.data());
  const Bytes leftover = in.subspan(count * element_size);
  std::copy(leftover.begin(), leftover.end(), out.last(leftover.size()).begin());
}

// Through libaec itself, because its szip interface can report success on a stream that ends early.
Produced decompress_szip(const std::vector<unsigned>& values, Bytes in, std::span<std::byte> out,
                         Buffer& scratch) {
  constexpr unsigned kMostSignificantFirst = 16;
  constexpr unsigned kNearestNeighbour = 32;
  if (in.size() < 4 || little_endian_word(in) > out.size()) return std::nullopt;
  out = out.first(little_endian_word(in));
  if (out.empty()) return std::nullopt;
  // Pixels of 32 and 64 bits are shuffled and coded as bytes.
  const bool shuffled = values[2] == 32 || values[2] == 64;
  aec_stream stream{};
  stream.flags = AEC_NOT_ENFORCE | ((values[0] & kMostSignificantFirst) != 0 ? AEC_DATA_MSB : 0) |
                 ((values[0] & kNearestNeighbour) != 0 ? AEC_DATA_PREPROCESS : 0);
  stream.block_size = values[1];
  stream.bits_per_sample = shuffled ? 8 : values[2];
  stream.rsi = (values[3] + values[1] - 1) / values[1];

  // Each scan line is padded to whole blocks.
  const std::size_t sample_size = std::bit_ceil((stream.bits_per_sample + 7) / 8);
  if (out.size() % sample_size != 0) return std::nullopt;
  const std::size_t line = sample_size * values[3];
  const std::size_t padded_line = sample_size * stream.rsi * stream.block_size;
  const std::span<std::byte> lines =
      scratch.take(out.size() / line * padded_line + out.size() % line);
  stream.next_in = reinterpret_cast<const unsigned char*>(in.data()) + 4;
  stream.avail_in = in.size() - 4;
  stream.next_out = reinterpret_cast<unsigned char*>(lines.data());
  stream.avail_out = lines.size();
  if (aec_buffer_decode(&stream) != AEC_OK || stream.avail_out != 0) return std::nullopt;

  std::byte* unpadded = shuffled ? lines.data() : out.data();
  for (std::size_t at = 0; at < out.size(); at += line) {
    std::memmove(unpadded + at, &lines[at / line * padded_line], std::min(line, out.size() - at));
  }
  if (shuffled) unshuffle_whole(lines.first(out.size()), values[2] / 8, out);
  return out.size();
}

// h5py's own compressor. A control byte below 32 starts a literal run; any other holds the length
// of a copy from earlier output in its top three bits, and the top of the distance below them.
Produced decompress_lzf(Bytes in, std::span<std::byte> out) {
  std::size_t read = 0;
  std::size_t written = 0;
  while (read < in.size()) {
    const unsigned control = byte_at(in, read++);
    std::size_t length = control >> 5;
    if (length == 0) {
      length = control + 1;
      if (length > in.size() - read || length > out.size() - written) return std::nullopt;
      std::memcpy(&out[written], &in[read], length);
      read += length;
    } else {
      if (length == 7 && read < in.size()) length += byte_at(in, read++);
      if (read == in.size()) return std::nullopt;
      length += 2;
      const std::size_t distance = ((control & 31) << 8 | byte_at(in, read++)) + 1;
      if (distance > written || length > out.size() - written) return std::nullopt;
      for (std::size_t i = written; i < written + length; ++i) out[i] = out[i - distance];
    }
    written += length;
  }
  return written;
}

// How many bytes the N-bit or the scale-offset filter reads to unpack `count` elements.
std::uint64_t least_packed_size(const Filter& packer, Bytes packed, std::uint64_t count,
                                std::uint64_t element_size) {
  const auto parameter = [&](std::size_t i) {
    return i < packer.parameters.size() ? packer.parameters[i] : 0;
  };
  const auto bytes_for = [&](std::uint64_t bits) { return (count * bits + 7) / 8; };
  if (packer.id == Filter::kNbit) {
    const bool copies = parameter(1) != 0;
    const bool is_atomic = parameter(3) == 1;
    return copies ? count * element_size : is_atomic ? bytes_for(parameter(6)) : 0;
  }
  const bool copies = parameter(0) != 0 && parameter(1) == 8 * element_size;
  if (copies) return count * element_size;
  return kScaleOffsetHeader + (packed.size() < 4 ? 0 : bytes_for(little_endian_word(packed)));
}

}  // namespace

bool can_decode(const Pipeline& pipeline) {
  return std::ranges::all_of(pipeline, is_known) &&
         std::ranges::count_if(pipeline, is_compressor) <= 1;
}

Produced ChunkDecoder::decompress(const Filter& filter, Bytes in, std::span<std::byte> out) {
  const LibraryCall call;
  std::size_t size = 0;
  switch (filter.id) {
    case Filter::kDeflate:
      if (!inflater_) inflater_ = {libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
      if (!inflater_) throw std::bad_alloc();
      return libdeflate_zlib_decompress(inflater_.get(), in.data(), in.size(), out.data(),
                                        out.size(), &size) == LIBDEFLATE_SUCCESS
                 ? Produced(size)
                 : std::nullopt;
    case Filter::kZstd:
      if (!zstd_) zstd_ = {ZSTD_createDCtx(), ZSTD_freeDCtx};
      if (!zstd_) throw std::bad_alloc();
      size = ZSTD_decompressDCtx(zstd_.get(), out.data(), out.size(), in.data(), in.size());
      return ZSTD_isError(size) == 0 ? Produced(size) : std::nullopt;
    case Filter::kSzip:
      return decompress_szip(filter.parameters, in, out, scan_lines_);
    default:
      return decompress_lzf(in, out);
  }
}

ChunkDecoder::Decoded ChunkDecoder::undo(const Pipeline& pipeline, std::uint32_t skipped,
                                         Bytes stored, std::size_t most,
                                         std::size_t defer_shuffle_of) {
  const auto applied = [&](std::size_t stage) { return (skipped >> stage & 1) == 0; };
  // Includes the checksums that are still to be removed.
  std::size_t room = most;
  for (std::size_t stage = 0; stage < pipeline.size(); ++stage) {
    if (applied(stage) && pipeline[stage].id == Filter::kFletcher32) room += kChecksumSize;
  }

  Bytes data = stored;
  bool shuffled = false;
  std::size_t buffers_used = 0;
  for (std::size_t stage = pipeline.size(); stage-- > 0;) {
    const Filter& filter = pipeline[stage];
    if (!applied(stage)) continue;
    if (filter.id == Filter::kFletcher32) {
      data = verify_checksum(data);
      room -= kChecksumSize;
    } else if (is_compressor(filter)) {
      const std::span<std::byte> out = buffers_.at(buffers_used++ % 2).take(room);
      const Produced size = decompress(filter, data, out);
      if (!size) throw Error("a chunk is damaged: it does not decompress");
      data = out.first(*size);
    } else if (stage == 0 && filter.parameters[0] == defer_shuffle_of) {
      shuffled = true;
    } else {
      const std::span<std::byte> out = buffers_.at(buffers_used++ % 2).take(data.size());
      unshuffle_whole(data, filter.parameters[0], out);
      data = out;
    }
  }
  return {data, shuffled};
}

ChunkDecoder::Decoded ChunkDecoder::decode(const Pipeline& pipeline, std::uint32_t skipped,
                                           Bytes stored, std::size_t size,
                                           std::size_t defer_shuffle_of) {
  const Decoded decoded = undo(pipeline, skipped, stored, size, defer_shuffle_of);
  if (decoded.bytes.size() != size) throw Error("a chunk is damaged: it has the wrong size");
  return decoded;
}

void ChunkDecoder::check_size(const Pipeline& pipeline, std::uint32_t skipped, Bytes stored,
                              std::size_t count, std::size_t element_size) {
  Pipeline applied;
  for (std::size_t stage = 0; stage < pipeline.size(); ++stage) {
    if ((skipped >> stage & 1) == 0) applied.push_back(pipeline[stage]);
  }
  if (can_decode(applied)) {
    decode(applied, 0, stored, count * element_size, element_size);
    return;
  }
  const Filter packer = applied.front();
  applied.erase(applied.begin());
  if ((packer.id != Filter::kNbit && packer.id != Filter::kScaleOffset) || !can_decode(applied))
    return;
  const Bytes packed =
      undo(applied, 0, stored, count * element_size + kScaleOffsetHeader + 1, 0).bytes;
  if (packed.size() < least_packed_size(packer, packed, count, element_size)) {
    throw Error("a chunk is damaged: it is too short for its values");
  }
}

}  // namespace repdiff::hdf5
