#include "formats/text/column.h"

#include <bit>
#include <charconv>
#include <deque>

#include "array/buffer.h"
#include "model/numeral.h"

namespace repdiff::text {
namespace {

// A NaN that no numeral gives.
constexpr std::uint64_t kNoNumber = 0x7ff8'0000'0000'0001;

// A column's cells, one after the other.
class CellWalker {
 public:
  explicit CellWalker(Column column) : column_(std::move(column)) {}

  void seek(std::uint64_t position) {
    position_ = position;
    next_block_ = column_.group->block_of(column_.cell_at(position) / column_.cells_per_line);
    cell_ = column_.group->blocks[next_block_].lines_before * column_.cells_per_line;
    left_ = {};
  }

  // Valid until the next call of forget().
  std::string_view next() {
    std::string_view cell;
    for (const std::uint64_t wanted = column_.cell_at(position_++); cell_ <= wanted; ++cell_) {
      if (left_.empty()) {
        left_ = blocks_.emplace_back(
            column_.store->cells(column_.group->blocks.at(next_block_++), column_.index));
      }
      cell = left_.substr(0, left_.find('\n'));
      left_.remove_prefix(cell.size() + 1);
    }
    return cell;
  }

  void forget() {
    while (blocks_.size() > 1) blocks_.pop_front();
  }

 private:
  Column column_;
  std::uint64_t position_ = 0;
  std::uint64_t cell_ = 0;
  std::size_t next_block_ = 0;
  std::deque<std::string> blocks_;
  std::string_view left_;
};

template <class Element, Element (*convert)(std::string_view)>
class CellCursor final : public Cursor {
 public:
  explicit CellCursor(Column column) : cells_(std::move(column)) {}

  void load(const Box& tile) override { cells_.seek(tile.start.front()); }

  const void* next(std::size_t count) override {
    cells_.forget();
    const std::span<Element> block = block_.take<Element>(count);
    for (Element& element : block) element = convert(cells_.next());
    return block.data();
  }

 private:
  CellWalker cells_;
  Buffer block_;
};

std::string_view as_text(std::string_view cell) { return cell; }

std::uint64_t as_integer(std::string_view cell) {
  const Numeral numeral = scan_numeral(cell);
  const std::uint64_t size = magnitude_of(numeral).value_or(0);
  return numeral.negative ? -size : size;
}

std::uint64_t as_f64(std::string_view cell) {
  // Most cells are short, and spelled as C does.
  if (double plain = 0; !cell.empty() && cell.size() <= 32 && is_digit(cell.back())) {
    const auto [end, failure] = std::from_chars(cell.data(), cell.data() + cell.size(), plain);
    if (failure == std::errc() && end == cell.data() + cell.size())
      return std::bit_cast<std::uint64_t>(plain);
  }
  const std::optional<double> value = to_f64(numeral_of(cell));
  return value ? std::bit_cast<std::uint64_t>(*value) : kNoNumber;
}

std::array<std::uint64_t, 2> as_f128(std::string_view cell) { return to_f128(numeral_of(cell)); }

template <auto convert>
std::function<std::unique_ptr<Cursor>()> opener(const Column& column) {
  return [column] { return std::make_unique<CellCursor<decltype(convert("")), convert>>(column); };
}

// The lines as they stand in the file. It is slow, and serves to show one.
class LineCursor final : public Cursor {
 public:
  explicit LineCursor(Column column) : column_(std::move(column)) {}

  void load(const Box& tile) override { position_ = tile.start.front(); }

  const void* next(std::size_t count) override {
    lines_.resize(count);
    for (std::string& line : lines_) line = column_.store->line_text(*column_.group, position_++);
    views_.assign(lines_.begin(), lines_.end());
    return views_.data();
  }

 private:
  Column column_;
  std::uint64_t position_ = 0;
  std::vector<std::string> lines_;
  std::vector<std::string_view> views_;
};

DType type_for(Traits traits, bool keeps_digits) {
  const auto has = [&](unsigned any) { return (traits & any) != 0; };
  if (has(kWord) && !has(kInteger | kFloat | kStars)) return DType::text;
  if (has(kInteger) && !has(kFloat | kWord | kStars | kEmpty)) {
    if (!has(kNotI64)) return DType::i64;
    if (!has(kNotU64)) return DType::u64;
  }
  return has(kNotF64) || (keeps_digits && has(kFloat)) ? DType::f128 : DType::f64;
}

Variable described(const Column& column, DType type) {
  Variable variable;
  variable.dtype = variable.encoding.type = type;
  variable.shape = {column.group->line_count * column.cells_per_line};
  if (const std::uint64_t lists = variable.shape[0] / (column.list_length + 1);
      column.list_length > 0)
    variable.shape = {column.takes_counts ? lists : lists * column.list_length};
  variable.decode_cost = 30;
  variable.open = variable.open_text = opener<as_text>(column);
  variable.locate = [column](std::uint64_t position) {
    return "line " + std::to_string(column.store->line_number(
                         *column.group, column.cell_at(position) / column.cells_per_line));
  };
  return variable;
}

}  // namespace

Variable variable_of(const Column& column, bool keeps_digits) {
  const Traits traits = column.group->traits[column.index];
  Variable variable = described(column, type_for(traits, keeps_digits));
  if (is_integer(variable.dtype)) {
    variable.open = opener<as_integer>(column);
  } else if (variable.dtype == DType::f64) {
    variable.open = opener<as_f64>(column);
    if ((traits & (kWord | kStars | kEmpty)) != 0) variable.encoding.mask(kNoNumber);
  } else if (variable.dtype == DType::f128) {
    variable.open = opener<as_f128>(column);
  }
  return variable;
}

std::uint64_t length_of_lists(const Column& column) {
  const Traits traits = column.group->traits[column.index];
  const std::uint64_t cells = column.group->line_count * column.cells_per_line;
  if ((traits & kInteger) == 0 || (traits & kFloat) == 0) return 0;
  const auto count_at = [&](std::uint64_t position) {
    CellWalker walker(column);
    walker.seek(position);
    const Numeral numeral = numeral_of(walker.next());
    return numeral.form == Numeral::integer && !numeral.negative ? magnitude_of(numeral).value_or(0)
                                                                 : 0;
  };
  const std::uint64_t length = count_at(0);
  constexpr std::uint64_t kShortest = 4;
  const bool fits = length >= kShortest && length < cells && cells % (length + 1) == 0;
  return fits && count_at((length + 1) % cells) == length ? length : 0;
}

Variable words_variable(const Column& column) {
  Variable variable = described(column, DType::text);
  variable.is_attribute = true;
  variable.open_text = [column] { return std::make_unique<LineCursor>(column); };
  return variable;
}

}  // namespace repdiff::text
