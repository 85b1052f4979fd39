#include "formats/grib/cursor.h"

#include <algorithm>
#include <utility>

#include "formats/grib/codes.h"
#include "formats/grib/library.h"
#include "formats/io/flat_cursor.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

constexpr std::uint64_t kPieceSize = std::uint64_t{1} << 17;

std::uint64_t pieces_in(ByteRange range) { return (range.size + kPieceSize - 1) / kPieceSize; }

// Continues the stream of codes, and reopens it only to go back.
struct CodeReader {
  void operator()(std::uint64_t offset, std::span<std::byte> into) {
    // Moved out, so that a stream that throws is not used again.
    std::shared_ptr<CodeStream> codes = std::move(stream);
    if (!codes || offset < position) {
      codes = open_codes(*source.file, source.storage);
      position = 0;
    }
    if (offset > position) codes->skip((offset - position) / sizeof(Code));
    codes->read({reinterpret_cast<Code*>(into.data()), into.size() / sizeof(Code)});
    position = offset + into.size();
    stream = std::move(codes);
  }

  const Source& source;
  std::shared_ptr<CodeStream> stream{};
  std::uint64_t position = 0;
};

// ecCodes decodes only whole fields.
ReadBytes decode_field(const Source& source) {
  if (source.storage.has_bitmap()) check_bitmap(*source.file, source.storage);
  const auto buffer = std::make_shared<Buffer>();
  const std::span<double> values = buffer->take<double>(source.storage.points);
  decode_with_library(*source.file, source.field, values);
  return reader_of(values.data(), buffer);
}

std::unique_ptr<Cursor> open_points(const Source& source) {
  const Storage& storage = source.storage;
  const std::size_t size = size_of(storage.encoding.type);
  const Shape strides = dense_strides(source.shape, size);
  if (storage.decoder == Decoder::flat)
    return open_flat(reader_of(source.file), {storage.data.offset, strides, size});
  if (storage.decoder != Decoder::library) return open_flat(CodeReader{source}, {0, strides, size});
  // Decoding waits until a value is wanted, since equal stored bytes may make it unnecessary.
  const auto read = [&source, decoded = ReadBytes()](auto offset, auto into) mutable {
    if (!decoded) decoded = decode_field(source);
    decoded(offset, into);
  };
  return open_flat(read, {0, strides, size});
}

// Adds the stored bytes, and the message's place to errors.
class FieldCursor final : public Cursor {
 public:
  explicit FieldCursor(std::shared_ptr<const Source> source)
      : source_(std::move(source)), values_(open_points(*source_)) {}

  void load(const Box& tile) override { values_->load(tile); }

  const void* next(std::size_t count) override {
    try {
      return values_->next(count);
    } catch (const Error& error) {
      throw Error(source_->field.locate(error.what()));
    }
  }

  std::optional<std::span<const std::byte>> stored(std::uint64_t piece) override {
    const Storage& storage = source_->storage;
    const std::uint64_t in_bitmap = pieces_in(storage.bitmap);
    const ByteRange rest = piece < in_bitmap ? storage.bitmap.after(piece * kPieceSize)
                                             : storage.data.after((piece - in_bitmap) * kPieceSize);
    const std::span<std::byte> bytes = piece_.take(std::min(kPieceSize, rest.size));
    source_->file->read(rest.offset, bytes);
    return bytes;
  }

 private:
  std::shared_ptr<const Source> source_;
  std::unique_ptr<Cursor> values_;
  Buffer piece_;
};

}  // namespace

std::unique_ptr<Cursor> open_field(std::shared_ptr<const Source> source) {
  return std::make_unique<FieldCursor>(std::move(source));
}

std::uint64_t stored_pieces(const Storage& storage) {
  // A constant field has one empty piece, since having none would mean that there is no shortcut.
  return pieces_in(storage.bitmap) + std::max<std::uint64_t>(1, pieces_in(storage.data));
}

}  // namespace repdiff::grib
