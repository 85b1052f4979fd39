// JPEG 2000 packing, through OpenJPEG. Some builds of ecCodes use JasPer instead, which is slower,
// runs on one thread at a time and prints to standard error.
#include <openjpeg.h>

#include <algorithm>
#include <cstring>

#include "dataset/fault.h"
#include "formats/grib/codes.h"
#include "formats/grib/window.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

class ImageReader {
 public:
  ImageReader(const InputFile& file, ByteRange data) : input_(file, data) {}

  Owned<opj_image_t> decode() {
    const LibraryCall call;
    const Owned<opj_codec_t> codec(opj_create_decompress(OPJ_CODEC_J2K), opj_destroy_codec);
    const Owned<opj_stream_t> stream(opj_stream_create(Window::kForData, OPJ_TRUE),
                                     opj_stream_destroy);
    check(codec && stream);
    opj_set_error_handler(codec.get(), record_error, this);
    opj_stream_set_user_data(stream.get(), this, nullptr);
    opj_stream_set_user_data_length(stream.get(), input_.size());
    opj_stream_set_read_function(stream.get(), supply);
    opj_stream_set_skip_function(stream.get(), skip);
    opj_stream_set_seek_function(stream.get(), seek);

    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    check(opj_setup_decoder(codec.get(), &parameters) != 0);
    opj_image_t* header = nullptr;
    const bool has_header = opj_read_header(stream.get(), codec.get(), &header) != 0;
    Owned<opj_image_t> image(header, opj_image_destroy);
    check(has_header && opj_decode(codec.get(), stream.get(), image.get()) != 0 &&
          opj_end_decompress(codec.get(), stream.get()) != 0 && image->comps[0].data != nullptr);
    return image;
  }

 private:
  // OpenJPEG can log an error and still report success.
  void check(bool succeeded) const {
    if (succeeded && error_.empty()) return;
    throw Error("its JPEG 2000 image is damaged: " + error_.substr(0, error_.find('\n')));
  }

  static void record_error(const char* message, void* reader) {
    std::string& first = static_cast<ImageReader*>(reader)->error_;
    if (first.empty()) first = message;
  }

  static OPJ_SIZE_T supply(void* into, OPJ_SIZE_T count, void* reader) {
    constexpr auto kEnd = static_cast<OPJ_SIZE_T>(-1);
    auto& self = *static_cast<ImageReader*>(reader);
    try {
      const std::string_view bytes =
          self.input_.view_some(self.position_, std::min(count, Window::kForData));
      if (bytes.empty()) return kEnd;
      std::memcpy(into, bytes.data(), bytes.size());
      self.position_ += bytes.size();
      return bytes.size();
    } catch (const Error& error) {
      record_error(error.what(), reader);
      return kEnd;
    }
  }

  static OPJ_OFF_T skip(OPJ_OFF_T count, void* reader) {
    static_cast<ImageReader*>(reader)->position_ += static_cast<std::uint64_t>(count);
    return count;
  }

  static OPJ_BOOL seek(OPJ_OFF_T position, void* reader) {
    static_cast<ImageReader*>(reader)->position_ = static_cast<std::uint64_t>(position);
    return OPJ_TRUE;
  }

  Window input_;
  std::uint64_t position_ = 0;
  std::string error_;
};

// The wavelet transform needs the whole image at once.
class JpegCodes final : public CodeStream {
 public:
  JpegCodes(const InputFile& file, const Storage& storage)
      : image_(ImageReader(file, storage.data).decode()), next_(image_->comps[0].data) {
    const opj_image_comp_t& pixels = image_->comps[0];
    if (storage.values != std::uint64_t{pixels.w} * pixels.h) throw_data_too_short();
  }

  void read(std::span<Code> codes) override {
    std::copy_n(next_, codes.size(), codes.begin());
    next_ += codes.size();
  }
  void skip(std::uint64_t count) override { next_ += count; }

 private:
  Owned<opj_image_t> image_;
  const OPJ_INT32* next_;
};

}  // namespace

std::unique_ptr<CodeStream> open_jpeg(const InputFile& file, const Storage& storage) {
  return std::make_unique<JpegCodes>(file, storage);
}

}  // namespace repdiff::grib
