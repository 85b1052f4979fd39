#include "formats/io/stored_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "array/buffer.h"
#include "array/transpose.h"

namespace repdiff {
namespace {

constexpr std::uint64_t kPieceBytes = std::uint64_t{1} << 17;

struct Storage {
  std::function<std::unique_ptr<Cursor>()> open;
  std::shared_ptr<const InputFile> file;
  std::uint64_t offset;
  std::uint64_t size;
};

class StorageCursor final : public Cursor {
 public:
  explicit StorageCursor(std::shared_ptr<const Storage> storage) : storage_(std::move(storage)) {}

  void load(const Box& tile) override {
    if (!values_) values_ = storage_->open();
    values_->load(tile);
  }
  const void* next(std::size_t count) override { return values_->next(count); }

  std::optional<std::span<const std::byte>> stored(std::uint64_t piece) override {
    const std::uint64_t start = piece * kPieceBytes;
    const std::span<std::byte> bytes = piece_.take(std::min(kPieceBytes, storage_->size - start));
    storage_->file->read(storage_->offset + start, bytes);
    return bytes;
  }

 private:
  std::shared_ptr<const Storage> storage_;
  std::unique_ptr<Cursor> values_;
  Buffer piece_;
};

}  // namespace

OpenBytes bytes_of(std::shared_ptr<const InputFile> file) {
  return [file = std::move(file)] { return reader_of(file); };
}

bool StoredArray::is_row_major() const {
  if (element.size == 0 || element_count(shape) == 0) return true;
  std::uint64_t slower = ~std::uint64_t{0};
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] > std::exchange(slower, strides[axis])) return false;
  }
  return true;
}

std::unique_ptr<Cursor> StoredArray::open(ReadBytes read) const {
  FlatLayout layout{offset, strides.empty() ? dense_strides(shape, element.size) : strides,
                    element.size};
  if (is_row_major()) return open_flat(std::move(read), std::move(layout));
  Axes slowest_first(shape.size());
  std::iota(slowest_first.begin(), slowest_first.end(), 0);
  std::ranges::stable_sort(slowest_first, std::greater(),
                           [&](std::size_t axis) { return strides[axis]; });
  layout.strides = permuted(strides, slowest_first);
  return open_transposed(open_flat(std::move(read), std::move(layout)), inverse(slowest_first),
                         {element.size});
}

Variable variable_for(std::string name, StoredArray array, OpenBytes bytes) {
  Variable variable;
  variable.name = std::move(name);
  variable.dtype = array.element.dtype;
  variable.encoding = array.element.encoding();
  variable.shape = array.shape;
  if (!array.is_row_major()) {
    variable.chunk_shape = long_run_chunk_shape(array.shape, array.strides);
    variable.decode_cost = 0.5;
  }
  variable.open = [array = std::move(array), bytes = std::move(bytes)] {
    return convert_elements(array.open(bytes()), array.element);
  };
  return variable;
}

void set_storage(Variable& variable, std::string key, std::shared_ptr<const InputFile> file,
                 std::uint64_t offset, std::uint64_t size) {
  variable.storage_key = std::move(key);
  variable.stored_pieces = (size + kPieceBytes - 1) / kPieceBytes;
  variable.open = [storage = std::make_shared<const Storage>(
                       Storage{std::move(variable.open), std::move(file), offset, size})] {
    return std::make_unique<StorageCursor>(storage);
  };
}

Variable variable_in(const std::shared_ptr<const InputFile>& file, std::string name,
                     const StoredArray& array) {
  Variable variable = variable_for(std::move(name), array, bytes_of(file));
  if (const Element& element = array.element; element.is_converted()) {
    set_storage(variable,
                fmt::format("dense, kind {} of {} bytes, big-endian {}",
                            static_cast<int>(element.kind), element.size, element.big_endian),
                file, array.offset, element_count(array.shape) * element.size);
  }
  return variable;
}

void require_unique_names(const std::vector<Variable>& variables) {
  std::unordered_set<std::string_view> names;
  for (const Variable& variable : variables) {
    if (!names.insert(variable.name).second)
      throw Error(fmt::format("it holds two arrays named {}", variable.name));
  }
}

}  // namespace repdiff
