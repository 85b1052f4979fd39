// Calls each codec's own library, since libarchive neither checks gzip's checksum nor minds what
// follows a stream, and ISA-L inflates faster.
#include <bzlib.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <memory>
#include <vector>

#include "formats/archive/reader.h"

namespace repdiff::packed {
namespace {

using Bytes = std::span<std::uint8_t>;

enum class Step : std::uint8_t { more, end, damaged };

// Decodes one stream. A call takes what it uses off the front of both spans.
using Decoder = std::function<Step(Bytes& in, Bytes& out)>;

// For the three libraries whose state is like zlib's.
template <class State, class Run>
int advance(State& state, Bytes& in, Bytes& out, Run run) {
  state.next_in = reinterpret_cast<decltype(state.next_in)>(in.data());
  state.avail_in = static_cast<std::uint32_t>(in.size());
  state.next_out = reinterpret_cast<decltype(state.next_out)>(out.data());
  state.avail_out = static_cast<std::uint32_t>(out.size());
  const int status = run(&state);
  in = in.last(state.avail_in);
  out = out.last(state.avail_out);
  return status;
}

template <class State, class End>
std::shared_ptr<State> new_state(End end) {
  return {new State{}, [end](State* state) {
            end(state);
            delete state;
          }};
}

Step step_of(bool is_sound, bool has_ended) {
  if (has_ended) return Step::end;
  return is_sound ? Step::more : Step::damaged;
}

Decoder gzip_decoder() {
  const auto state = std::make_shared<inflate_state>();
  isal_inflate_init(state.get());
  // The header is read apart, since isal_inflate() loses its place in one that spans two calls.
  state->crc_flag = ISAL_GZIP_NO_HDR_VER;
  const auto header = std::make_shared<isal_gzip_header>();
  isal_gzip_header_init(header.get());
  return [state, header, in_header = true](Bytes& in, Bytes& out) mutable {
    if (in_header) {
      const int status = advance(*state, in, out, [&](inflate_state* own) {
        return isal_read_gzip_header(own, header.get());
      });
      in_header = status != ISAL_DECOMP_OK;
      if (in_header) return step_of(status == ISAL_END_INPUT, false);
    }
    const bool is_sound = advance(*state, in, out, isal_inflate) == ISAL_DECOMP_OK;
    return step_of(is_sound, is_sound && state->block_state == ISAL_BLOCK_FINISH);
  };
}

Decoder bzip2_decoder() {
  const auto state = new_state<bz_stream>(BZ2_bzDecompressEnd);
  if (BZ2_bzDecompressInit(state.get(), 0, 0) != BZ_OK) throw std::bad_alloc();
  return [state](Bytes& in, Bytes& out) {
    const int status = advance(*state, in, out, BZ2_bzDecompress);
    return step_of(status == BZ_OK, status == BZ_STREAM_END);
  };
}

Decoder xz_decoder() {
  const auto state = new_state<lzma_stream>(lzma_end);
  if (lzma_stream_decoder(state.get(), std::uint64_t{2} << 30, LZMA_CONCATENATED) != LZMA_OK)
    throw std::bad_alloc();
  return [state](Bytes& in, Bytes& out) {
    const lzma_action action = in.empty() ? LZMA_FINISH : LZMA_RUN;
    const int status =
        advance(*state, in, out, [&](lzma_stream* own) { return lzma_code(own, action); });
    return step_of(status == LZMA_OK || status == LZMA_BUF_ERROR, status == LZMA_STREAM_END);
  };
}

Decoder zstd_decoder() {
  const std::shared_ptr<ZSTD_DCtx> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!state) throw std::bad_alloc();
  // For zstd --long.
  ZSTD_DCtx_setParameter(state.get(), ZSTD_d_windowLogMax, 31);
  return [state](Bytes& in, Bytes& out) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state.get(), &to, &from);
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    return step_of(ZSTD_isError(status) == 0, status == 0);
  };
}

class Streams {
 public:
  Streams(const InputFile& file, std::string_view codec, Decoder (*start)())
      : file_(file), codec_(codec), start_(start) {}

  std::span<const std::byte> next() {
    const LibraryCall call;
    Bytes out = output_;
    while (!out.empty() && (decoder_ || start_stream())) {
      const bool has_input = fetch();
      const std::size_t room = out.size();
      const Step step = decoder_(in_, out);
      if (step == Step::end) {
        decoder_ = nullptr;
      } else if (step == Step::damaged || (!has_input && out.size() == room)) {
        refuse(step == Step::damaged);
      }
    }
    const std::size_t made = output_.size() - out.size();
    check_expansion(file_, expanded_ += made);
    return std::as_bytes(std::span(output_).first(made));
  }

 private:
  static constexpr std::size_t kBlock = std::size_t{1} << 18;

  // False at the end of the file.
  bool fetch() {
    if (!in_.empty()) return true;
    in_ = Bytes(input_).first(std::min<std::uint64_t>(kBlock, file_.size() - fetched_));
    file_.read(fetched_, std::as_writable_bytes(in_));
    fetched_ += in_.size();
    return !in_.empty();
  }

  bool start_stream() {
    if (!fetch()) return false;
    stream_start_ = fetched_ - in_.size();
    if (in_.front() != 0) {
      decoder_ = start_();
      return true;
    }
    // Some versions of tar fill their last block with zeros.
    for (; fetch(); in_ = {}) {
      if (std::ranges::any_of(in_, std::identity())) refuse(true);
    }
    return false;
  }

  [[noreturn]] void refuse(bool is_damaged) const {
    if (stream_start_ > 0) {
      throw Error(fmt::format("what follows its first {} bytes is not whole and sound {} data",
                              stream_start_, codec_));
    }
    throw Error(is_damaged ? fmt::format("its {} data is damaged", codec_)
                           : fmt::format("truncated: its {} data breaks off", codec_));
  }

  const InputFile& file_;
  std::string_view codec_;
  Decoder (*start_)();
  // Empty between streams.
  Decoder decoder_;
  std::vector<std::uint8_t> input_ = std::vector<std::uint8_t>(kBlock);
  std::vector<std::uint8_t> output_ = std::vector<std::uint8_t>(kBlock);
  Bytes in_;
  std::uint64_t fetched_ = 0;
  std::uint64_t stream_start_ = 0;
  std::uint64_t expanded_ = 0;
};

}  // namespace

InputFile::NextBytes decompress(const InputFile& file, Codec codec) {
  const auto with = [&](std::string_view name, Decoder (*start)()) -> InputFile::NextBytes {
    return [streams = std::make_shared<Streams>(file, name, start)] { return streams->next(); };
  };
  if (codec == Codec::gzip) return with("gzip", gzip_decoder);
  if (codec == Codec::bzip2) return with("bzip2", bzip2_decoder);
  return codec == Codec::xz ? with("xz", xz_decoder) : with("zstd", zstd_decoder);
}

}  // namespace repdiff::packed
