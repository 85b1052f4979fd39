// PNG packing, streamed through libpng a row at a time.
#include <png.h>

#include <algorithm>
#include <csetjmp>
#include <cstring>
#include <new>

#include "dataset/fault.h"
#include "formats/grib/codes.h"
#include "formats/grib/unpack.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

class PngCodes final : public CodeStream {
 public:
  PngCodes(const InputFile& file, const Storage& storage)
      : input_(file, storage.data), pixel_bits_(storage.bits) {
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, ignore);
    info_ = png_create_info_struct(png_);
    if (info_ == nullptr) {
      png_destroy_read_struct(&png_, nullptr, nullptr);
      throw std::bad_alloc();
    }
    png_set_read_fn(png_, this, supply);
    // A field with a bitmap is one long row. The size has been checked against the header's.
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  ~PngCodes() override { png_destroy_read_struct(&png_, &info_, nullptr); }
  PngCodes(const PngCodes&) = delete;
  PngCodes& operator=(const PngCodes&) = delete;

  void read(std::span<Code> codes) override {
    while (!codes.empty()) {
      if (column_ == width_) next_row();
      const std::size_t count = std::min(codes.size(), width_ - column_);
      unpack(row_.data(), column_ * pixel_bits_, {pixel_bits_}, codes.first(count));
      column_ += count;
      codes = codes.subspan(count);
    }
  }

 private:
  void next_row() {
    const LibraryCall call;
    if (width_ == 0) {
      guarded([&] {
        // Ancillary chunks mean nothing here, and a damaged one could ask for any amount of memory.
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png_, info_);
      });
      width_ = png_get_image_width(png_, info_);
      rows_left_ = png_get_image_height(png_, info_);
      row_ = buffer_.take<char>(png_get_rowbytes(png_, info_));
    }
    guarded([&] {
      png_read_row(png_, reinterpret_cast<png_bytep>(row_.data()), nullptr);
      if (--rows_left_ == 0) png_read_end(png_, nullptr);  // for the last checksum
    });
    column_ = 0;
  }

  // libpng reports errors by longjmp, so `calls` must hold nothing with a destructor.
  template <class Calls>
  void guarded(Calls calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) throw Error(failure_);
    calls();
  }

  static void fail(png_structp png, png_const_charp message) {
    std::string& failure = static_cast<PngCodes*>(png_get_error_ptr(png))->failure_;
    if (failure.empty()) failure.append("its PNG image is damaged: ").append(message);
    png_longjmp(png, 1);
  }

  static void ignore(png_structp /*png*/, png_const_charp /*warning*/) {}

  static void supply(png_structp png, png_bytep into, std::size_t count) {
    auto& self = *static_cast<PngCodes*>(png_get_io_ptr(png));
    try {
      std::memcpy(into, self.input_.view(self.supplied_, count).data(), count);
      self.supplied_ += count;
      return;
    } catch (const Error& error) {
      self.failure_ = error.what();
    }
    png_error(png, "");
  }

  Window input_;
  std::uint64_t supplied_ = 0;
  unsigned pixel_bits_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  std::string failure_;

  Buffer buffer_;
  std::span<char> row_;
  std::size_t width_ = 0;
  std::size_t column_ = 0;
  std::size_t rows_left_ = 0;
};

}  // namespace

std::unique_ptr<CodeStream> open_png(const InputFile& file, const Storage& storage) {
  return std::make_unique<PngCodes>(file, storage);
}

}  // namespace repdiff::grib
