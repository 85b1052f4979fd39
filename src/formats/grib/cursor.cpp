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

std::uint64_t pieces_in(Extent extent) { return (extent.size + kPieceSize - 1) / kPieceSize; }

// Serves a tile as runs of consecutive points.
template <class Element>
class RunCursor : public Cursor {
 public:
  explicit RunCursor(const Source& source) : source_(source) {}

  void load(const Box& tile) override { runs_ = RunWalker(tile, dense_strides(source_.shape)); }

  const void* next(std::size_t count) override {
    const std::span<Element> block = block_.take<Element>(count);
    for (std::span<Element> rest = block; !rest.empty();) {
      const RunWalker::Run run = runs_.next(runs_.step() == 1 ? rest.size() : 1);
      read(run.offset, rest.first(run.count));
      rest = rest.subspan(run.count);
    }
    return block.data();
  }

 protected:
  virtual void read(std::uint64_t first, std::span<Element> into) = 0;
  const Source& source() const { return source_; }

 private:
  const Source& source_;
  RunWalker runs_;
  Buffer block_;
};

// Goes on from where it is, and starts again only to go back.
class CodeCursor final : public RunCursor<Code> {
 public:
  using RunCursor::RunCursor;

 private:
  void read(std::uint64_t first, std::span<Code> into) override {
    // Taken out, so that a stream that throws is not used again.
    std::unique_ptr<CodeStream> stream = std::move(stream_);
    if (!stream || first < position_) {
      stream = open_codes(*source().file, source().storage);
      position_ = 0;
    }
    if (first > position_) stream->skip(first - position_);
    stream->read(into);
    position_ = first + into.size();
    stream_ = std::move(stream);
  }

  std::unique_ptr<CodeStream> stream_;
  std::uint64_t position_ = 0;
};

// ecCodes decodes only whole fields.
class LibraryCursor final : public RunCursor<double> {
 public:
  using RunCursor::RunCursor;

 private:
  void read(std::uint64_t first, std::span<double> into) override {
    if (values_.empty()) {
      const auto& [file, field, shape, storage] = source();
      if (storage.has_bitmap()) check_bitmap(*file, storage);
      const std::span<double> values = buffer_.take<double>(storage.points);
      decode_with_library(*file, field, values);
      values_ = values;
    }
    std::ranges::copy(values_.subspan(first, into.size()), into.begin());
  }

  Buffer buffer_;
  std::span<const double> values_;
};

std::unique_ptr<Cursor> open_values(const Source& source) {
  const Storage& storage = source.storage;
  if (storage.decoder == Decoder::library) return std::make_unique<LibraryCursor>(source);
  if (storage.decoder != Decoder::flat) return std::make_unique<CodeCursor>(source);
  const std::size_t size = size_of(storage.encoding.type);
  return open_flat(source.file, {storage.data.offset, dense_strides(source.shape, size), size});
}

// Adds the stored bytes, and the message's place to errors.
class FieldCursor final : public Cursor {
 public:
  explicit FieldCursor(std::shared_ptr<const Source> source)
      : source_(std::move(source)), values_(open_values(*source_)) {}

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
    const Extent rest = piece < in_bitmap ? storage.bitmap.after(piece * kPieceSize)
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
