// Uses ISA-L, which is as fast as libdeflate on floats and, unlike it, can stream.
#include "formats/io/inflater.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "dataset/fault.h"
#include "model/error.h"

namespace repdiff {
namespace {

constexpr std::size_t kMaxStep = std::size_t{1} << 18;

[[noreturn]] void damaged() { throw Error("its compressed data is damaged"); }

}  // namespace

Inflater::Inflater(const InputFile& file, const DeflateStream& stream)
    : file_(file), stream_(stream), state_(std::make_unique_for_overwrite<inflate_state>()) {
  isal_inflate_init(state_.get());
  if (!stream.crc) state_->crc_flag = ISAL_ZLIB;
}

// The input that the other has not used yet is fetched again.
Inflater::Inflater(const Inflater& other)
    : file_(other.file_),
      stream_(other.stream_),
      state_(std::make_unique<inflate_state>(*other.state_)),
      fetched_(other.fetched_ - std::exchange(state_->avail_in, 0)),
      position_(other.position_),
      crc_(other.crc_) {}

Inflater::~Inflater() = default;

std::size_t Inflater::inflate(std::span<std::byte> into) {
  const LibraryCall call;
  inflate_state& state = *state_;
  state.next_out = reinterpret_cast<std::uint8_t*>(into.data());
  state.avail_out = static_cast<std::uint32_t>(into.size());
  while (state.avail_out > 0 && state.block_state != ISAL_BLOCK_FINISH) {
    if (state.avail_in == 0 && fetched_ < stream_.stored_size) {
      // The library decodes ahead as far as its input goes, so a header gets only a little.
      const std::size_t wanted = std::max<std::size_t>(into.size(), 512);
      const auto input =
          input_.take(std::min<std::uint64_t>(wanted, stream_.stored_size - fetched_));
      file_.read(stream_.offset + fetched_, input);
      fetched_ += input.size();
      state.next_in = reinterpret_cast<std::uint8_t*>(input.data());
      state.avail_in = static_cast<std::uint32_t>(input.size());
    }
    const std::array before{state.avail_in, state.avail_out};
    if (isal_inflate(&state) != ISAL_DECOMP_OK) damaged();
    const bool stuck = before == std::array{state.avail_in, state.avail_out};
    if (stuck && state.block_state != ISAL_BLOCK_FINISH) damaged();
  }
  return state.avail_out;
}

void Inflater::read(std::span<std::byte> into) {
  while (!into.empty()) {
    const std::span<std::byte> step = into.first(std::min(into.size(), kMaxStep));
    if (inflate(step) > 0) damaged();
    if (stream_.crc) crc_ = continue_crc(crc_, step);
    position_ += step.size();
    into = into.subspan(step.size());
  }
  if (position_ < stream_.size) return;
  std::array<std::byte, 1> excess{};
  if (inflate(excess) == 0) damaged();
  // ISA-L has checked zlib's checksum, and HDF5 ignores what follows that.
  if (!stream_.crc) return;
  if (fetched_ < stream_.stored_size || state_->avail_in > 0 || state_->read_in_length >= 8)
    damaged();
  require_crc(*stream_.crc, crc_);
}

void Inflater::skip_to(std::uint64_t position) {
  while (position_ < position)
    read(skipped_.take(std::min<std::uint64_t>(position - position_, kMaxStep)));
}

std::uint32_t continue_crc(std::uint32_t crc, std::span<const std::byte> bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

void require_crc(std::uint32_t stored, std::uint32_t found) {
  if (found != stored) throw Error("its data is damaged: the checksum does not agree");
}

}  // namespace repdiff
