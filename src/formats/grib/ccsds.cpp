// CCSDS packing, streamed through libaec.
#include <libaec.h>

#include <algorithm>
#include <bit>

#include "formats/grib/codes.h"
#include "formats/grib/window.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

// These say only how samples lie in memory, which is for us to choose.
constexpr unsigned kLayoutFlags = AEC_DATA_3BYTE | AEC_DATA_MSB;

class CcsdsCodes final : public CodeStream {
 public:
  CcsdsCodes(const InputFile& file, const Storage& storage) : input_(file, storage.data) {
    stream_.bits_per_sample = storage.bits;
    stream_.block_size = storage.ccsds.block_size;
    stream_.rsi = storage.ccsds.reference_interval;
    stream_.flags = storage.ccsds.flags & ~kLayoutFlags;
    if (aec_decode_init(&stream_) != AEC_OK) throw Error("libaec refuses its CCSDS settings");
  }
  ~CcsdsCodes() override { aec_decode_end(&stream_); }
  CcsdsCodes(const CcsdsCodes&) = delete;
  CcsdsCodes& operator=(const CcsdsCodes&) = delete;

  void read(std::span<Code> codes) override {
    if (stream_.bits_per_sample <= 8) return read_widened<std::uint8_t>(codes);
    if (stream_.bits_per_sample <= 16) return read_widened<std::uint16_t>(codes);
    decode(std::as_writable_bytes(codes));
  }

 private:
  template <class Sample>
  void read_widened(std::span<Code> codes) {
    const std::span<Sample> samples = samples_.take<Sample>(codes.size());
    decode(std::as_writable_bytes(samples));
    std::ranges::copy(samples, codes.begin());
  }

  void decode(std::span<std::byte> into) {
    stream_.next_out = reinterpret_cast<unsigned char*>(into.data());
    stream_.avail_out = into.size();
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) feed();
      const std::size_t pending = stream_.avail_in + stream_.avail_out;
      if (aec_decode(&stream_, AEC_NO_FLUSH) != AEC_OK) throw Error("its CCSDS data is damaged");
      // libaec reports success when the input runs out.
      if (stream_.avail_in + stream_.avail_out == pending) throw_data_too_short();
    }
  }

  void feed() {
    const std::string_view bytes = input_.view_some(fed_, Window::kForData);
    stream_.next_in = reinterpret_cast<const unsigned char*>(bytes.data());
    stream_.avail_in = bytes.size();
    fed_ += bytes.size();
  }

  Window input_;
  std::uint64_t fed_ = 0;
  aec_stream stream_{};
  Buffer samples_;
};

}  // namespace

bool is_plain_ccsds(const Storage& storage) {
  const CcsdsHeader& header = storage.ccsds;
  const unsigned known =
      kLayoutFlags | AEC_DATA_PREPROCESS | AEC_PAD_RSI | (storage.bits <= 4 ? AEC_RESTRICTED : 0);
  return (header.flags & ~known) == 0 && std::has_single_bit(header.block_size) &&
         header.block_size >= 8 && header.block_size <= 64 && header.reference_interval >= 1 &&
         header.reference_interval <= 4096;
}

std::unique_ptr<CodeStream> open_ccsds(const InputFile& file, const Storage& storage) {
  return std::make_unique<CcsdsCodes>(file, storage);
}

}  // namespace repdiff::grib
