#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "formats/vtk/values.h"
#include "model/numeral.h"

namespace repdiff::vtk {
namespace {

constexpr std::uint64_t kWordsPerMark = 1024;

// Finds an array's words by their index.
struct Words {
  Scanner scanner;
  // Where every kWordsPerMark-th one is.
  std::shared_ptr<const std::vector<std::uint64_t>> marks;
  std::uint64_t next = 0;

  std::string_view at(std::uint64_t index) {
    if (index < next || index / kWordsPerMark > next / kWordsPerMark) {
      scanner.seek(marks->at(index / kWordsPerMark));
      next = index - index % kWordsPerMark;
    }
    for (; next < index; ++next) scanner.word();
    ++next;
    return scanner.word();
  }
};

template <class T>
bool parse_word(std::string_view word, T& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), value);
  return failure == std::errc() && end == word.data() + word.size();
}

template <class T>
void store_word(std::string_view word, std::byte* into) {
  T value{};
  if (!parse_word(word, value)) {
    const double number = number_of(word);
    // Some writers print integers as 1.0.
    const bool fits = std::is_integral_v<T>
                          ? number == std::trunc(number) && std::fabs(number) < 0x1p53 &&
                                parse_word(std::to_string(static_cast<std::int64_t>(number)), value)
                          : std::isfinite(value = static_cast<T>(number));
    if (!fits) throw Error(fmt::format("{} does not fit the array's type", excerpt(word, 0)));
  }
  std::memcpy(into, &value, sizeof value);
}

void store_colour(std::string_view word, std::byte* into) {
  const double share = number_of(word);
  if (std::isnan(share) || share < 0 || share > 1)
    throw Error(fmt::format("the colour {} is not between 0 and 1", excerpt(word, 0)));
  *into = static_cast<std::byte>(std::lround(255 * share));
}

auto store_for(DType type) {
  // clang-format off
  switch (type) {
    case DType::i8: return &store_word<std::int8_t>;
    case DType::u8: return &store_word<std::uint8_t>;
    case DType::i16: return &store_word<std::int16_t>;
    case DType::u16: return &store_word<std::uint16_t>;
    case DType::i32: return &store_word<std::int32_t>;
    case DType::u32: return &store_word<std::uint32_t>;
    case DType::i64: return &store_word<std::int64_t>;
    case DType::u64: return &store_word<std::uint64_t>;
    case DType::f32: return &store_word<float>;
    default: return &store_word<double>;
  }
  // clang-format on
}

// 4.125 as 4125.e-3, which has no last place to excuse a difference.
std::string without_decimals(const std::string& word) {
  const text::Numeral numeral = text::numeral_of(word);
  if (!text::precision_of(numeral)) return word;
  return fmt::format("{}{}{}.e{}", word.starts_with('-') ? "-" : "", numeral.whole,
                     numeral.fraction, numeral.exponent - std::ssize(numeral.fraction));
}

class PrintedCursor final : public Cursor {
 public:
  PrintedCursor(Words words, const Shape& shape)
      : words_(std::move(words)), strides_(dense_strides(shape)) {}

  void load(const Box& tile) override { runs_ = RunWalker(tile, strides_); }

  const void* next(std::size_t count) override {
    cells_.resize(count);
    for (std::string& cell : cells_) {
      cell = words_.at(runs_.next(1).offset);
      // Without a line break after it, the file may have been cut within this number.
      if (words_.scanner.position() == words_.scanner.file()->size()) cell = without_decimals(cell);
      // Else a float that is printed without a point would be judged as a count.
      if (cell.find_first_not_of("+-0123456789") == std::string::npos) cell += '.';
    }
    views_.assign(cells_.begin(), cells_.end());
    return views_.data();
  }

 private:
  Words words_;
  Shape strides_;
  RunWalker runs_;
  std::vector<std::string> cells_;
  std::vector<std::string_view> views_;
};

}  // namespace

double number_of(std::string_view word) {
  if (double plain = 0; parse_word(word, plain)) return plain;
  if (const std::optional<double> number = text::to_f64(text::numeral_of(word))) return *number;
  throw Error(fmt::format("\"{}\" is not a number", excerpt(word, 0)));
}

Values ascii_values(Scanner& scanner, DType type, std::optional<std::uint64_t> count,
                    bool are_colours) {
  Values values{.element = Element::number(type), .decode_cost = 30};
  const auto marks = std::make_shared<std::vector<std::uint64_t>>();
  scanner.skip_blanks();
  values.stored = {scanner.position(), scanner.position()};
  for (; values.count != count; ++values.count) {
    if (values.count % kWordsPerMark == 0) marks->push_back(scanner.position());
    if (scanner.word().empty()) break;
    values.stored.end = scanner.position();
  }
  if (count && values.count < *count) throw Damaged("truncated: it ends within an array");

  values.key = are_colours ? "colours" : "ASCII";
  const Words start{{scanner.file(), values.stored}, marks};
  values.bytes = [start, size = size_of(type),
                  store = are_colours ? &store_colour : store_for(type)] {
    return [words = start, size, store](std::uint64_t offset, std::span<std::byte> into) mutable {
      for (std::size_t i = 0, first = offset / size; i * size < into.size(); ++i)
        store(words.at(first + i), &into[i * size]);
    };
  };
  if (is_float(type)) {
    values.open_text = [start](const Shape& shape) {
      return std::make_unique<PrintedCursor>(start, shape);
    };
  }
  return values;
}

}  // namespace repdiff::vtk
