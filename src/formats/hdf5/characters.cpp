#include "formats/hdf5/characters.h"

#include <algorithm>
#include <string_view>

#include "formats/hdf5/limits.h"

namespace repdiff::hdf5 {
namespace {

class StringCursor final : public Cursor {
 public:
  // Without a `length`, the characters are a scalar.
  StringCursor(std::unique_ptr<Cursor> characters, std::optional<std::uint64_t> length)
      : characters_(std::move(characters)), length_(length) {}

  void load(const Box& tile) override {
    Box rows = tile;
    if (length_) {
      rows.start.push_back(0);
      rows.count.push_back(*length_);
    }
    characters_->load(rows);
  }

  const void* next(std::size_t count) override {
    const std::uint64_t length = length_.value_or(1);
    check_text_size(count * length);
    text_.clear();
    while (text_.size() < count * length) {
      const std::size_t part = std::min<std::uint64_t>(kMaxBlock, count * length - text_.size());
      text_.append(static_cast<const char*>(characters_->next(part)), part);
    }
    strings_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view row = std::string_view(text_).substr(i * length, length);
      strings_[i] = row.substr(0, row.find_last_not_of(std::string_view("\0 ", 2)) + 1);
    }
    return strings_.data();
  }

  std::optional<std::span<const std::byte>> stored(std::uint64_t piece) override {
    return characters_->stored(piece);
  }

 private:
  std::unique_ptr<Cursor> characters_;
  std::optional<std::uint64_t> length_;
  std::string text_;
  std::vector<std::string_view> strings_;
};

}  // namespace

void join_characters(Variable& variable) {
  std::optional<std::uint64_t> length;
  if (!variable.shape.empty()) length = variable.shape.back();
  if (length > kMaxElementBytes) throw Error("a single string is longer than 256 MiB");
  // Rows without characters stay an empty array, however many are declared.
  if (length && length != 0) {
    variable.shape.pop_back();
    if (!variable.dimensions.empty()) variable.dimensions.pop_back();
    if (!variable.chunk_shape.empty()) variable.chunk_shape.pop_back();
    variable.decode_cost *= static_cast<double>(*length);
    if (!variable.storage_key.empty())
      variable.storage_key += " rows of " + std::to_string(*length);
  }
  variable.dtype = DType::text;
  variable.encoding = {.type = DType::text};
  variable.open = [open = std::move(variable.open), length] {
    return std::make_unique<StringCursor>(open(), length);
  };
}

}  // namespace repdiff::hdf5
