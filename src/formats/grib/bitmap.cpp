// Spreads a field's values over the points that its bitmap marks.
#include <algorithm>
#include <bit>

#include "formats/grib/codes.h"
#include "formats/grib/window.h"

namespace repdiff::grib {
namespace {

// A word that is loaded at any bit offset holds at least this many bits, in whole bytes.
constexpr std::size_t kRun = 56;

// The marks of `count` points from `first`, at most kRun, in the word's top bits.
std::uint64_t marks(Window& bitmap, std::uint64_t first, std::size_t count) {
  const char* bytes = bitmap.view(first / 8, bytes_for(first % 8 + count)).data();
  return __builtin_bswap64(load_unaligned<std::uint64_t>(bytes)) << first % 8 &
         ~(UINT64_MAX >> count);
}

std::uint64_t count_marked(Window& bitmap, std::uint64_t first, std::uint64_t count) {
  std::uint64_t marked = 0;
  for (std::uint64_t done = 0; done < count; done += kRun) {
    const std::uint64_t word =
        marks(bitmap, first + done, std::min<std::uint64_t>(kRun, count - done));
    marked += static_cast<unsigned>(std::popcount(word));
  }
  return marked;
}

class BitmapCodes final : public CodeStream {
 public:
  BitmapCodes(const InputFile& file, const Storage& storage, std::unique_ptr<CodeStream> values)
      : bitmap_(file, storage.bitmap), values_(std::move(values)) {}

  void read(std::span<Code> codes) override {
    const std::span<Code> values = scratch_.take<Code>(count_marked(bitmap_, point_, codes.size()));
    values_->read(values);
    const Code* value = values.data();
    while (!codes.empty()) {
      const std::span<Code> run = codes.first(std::min(kRun, codes.size()));
      value = spread(marks(bitmap_, point_, run.size()), value, run);
      point_ += run.size();
      codes = codes.subspan(run.size());
    }
  }

  void skip(std::uint64_t count) override {
    values_->skip(count_marked(bitmap_, point_, count));
    point_ += count;
  }

 private:
  // Returns the first value that is left.
  static const Code* spread(std::uint64_t word, const Code* value, std::span<Code> run) {
    if (word == ~(UINT64_MAX >> run.size())) {
      std::copy_n(value, run.size(), run.begin());
      return value + run.size();
    }
    std::ranges::fill(run, kMissingCode);
    // From the last mark to the first, since the lowest bit is the cheapest to clear.
    const Code* const end = value + std::popcount(word);
    for (value = end; word != 0; word &= word - 1) {
      run[static_cast<std::size_t>(63 - std::countr_zero(word))] = *--value;
    }
    return end;
  }

  Window bitmap_;
  std::unique_ptr<CodeStream> values_;
  std::uint64_t point_ = 0;
  Buffer scratch_;
};

}  // namespace

void check_bitmap(const InputFile& file, const Storage& storage) {
  Window bitmap(file, storage.bitmap);
  check_value_count(storage, count_marked(bitmap, 0, storage.points));
}

std::unique_ptr<CodeStream> apply_bitmap(const InputFile& file, const Storage& storage,
                                         std::unique_ptr<CodeStream> values) {
  return std::make_unique<BitmapCodes>(file, storage, std::move(values));
}

}  // namespace repdiff::grib
