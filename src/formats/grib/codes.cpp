#include "formats/grib/codes.h"

#include <algorithm>

#include "formats/grib/unpack.h"

namespace repdiff::grib {
namespace {

// Simple packing. A constant field is the case of zero bits.
class SimpleCodes final : public CodeStream {
 public:
  SimpleCodes(const InputFile& file, const Storage& storage)
      : reader_(file, storage.data), width_(storage.bits) {}

  void read(std::span<Code> codes) override { reader_.read({width_}, codes); }
  void skip(std::uint64_t count) override { reader_.skip(count * width_); }

 private:
  BitReader reader_;
  unsigned width_;
};

std::unique_ptr<CodeStream> open_values(const InputFile& file, const Storage& storage) {
  if (storage.decoder == Decoder::complex) return open_complex(file, storage);
  if (storage.decoder == Decoder::ccsds) return open_ccsds(file, storage);
  if (storage.decoder == Decoder::png) return open_png(file, storage);
  if (storage.decoder == Decoder::jpeg) return open_jpeg(file, storage);
  return std::make_unique<SimpleCodes>(file, storage);
}

}  // namespace

void CodeStream::skip(std::uint64_t count) {
  Buffer scratch;
  while (count > 0) {
    const std::span<Code> codes = scratch.take<Code>(std::min<std::uint64_t>(count, 8192));
    read(codes);
    count -= codes.size();
  }
}

std::unique_ptr<CodeStream> open_codes(const InputFile& file, const Storage& storage) {
  if (!storage.has_bitmap()) return open_values(file, storage);
  check_bitmap(file, storage);
  return apply_bitmap(file, storage, open_values(file, storage));
}

}  // namespace repdiff::grib
