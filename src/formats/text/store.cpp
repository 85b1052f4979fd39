#include "formats/text/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "model/error.h"
#include "model/numeral.h"

namespace repdiff::text {
namespace {

constexpr std::uint64_t kMostHeld = std::uint64_t{4} << 20;

[[noreturn]] void refuse_spill() {
  throw Error("cannot keep its columns in a temporary file (set TMPDIR): " +
              std::generic_category().message(errno));
}

Traits integer_traits(const Numeral& numeral) {
  const Traits sign = numeral.negative ? kNotU64 : 0;
  if (numeral.whole.size() <= 15) return kInteger | sign;
  const std::optional<std::uint64_t> size = magnitude_of(numeral);
  if (!size) return kInteger | kNotI64 | kNotU64 | kNotF64;
  const std::uint64_t most = (std::uint64_t{1} << 63) - (numeral.negative ? 0 : 1);
  const bool fits_f64 = std::countl_zero(*size) + std::countr_zero(*size) >= 64 - 53;
  return kInteger | sign | (*size > most ? kNotI64 : 0) | (fits_f64 ? 0 : kNotF64);
}

Traits traits_of(std::string_view cell) {
  const Numeral numeral = numeral_of(cell);
  if (numeral.form == Numeral::none) return cell.empty() ? kEmpty : kWord;
  if (numeral.form == Numeral::stars) return kStars;
  if (numeral.form == Numeral::integer) return integer_traits(numeral);
  const bool near_the_limits = std::abs(numeral.exponent) + cell.size() > 250;
  return kFloat | (near_the_limits && !to_f64(numeral) ? kNotF64 : 0);
}

std::string_view bytes_of(const std::vector<std::uint32_t>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(std::uint32_t)};
}

std::uint32_t number_in(const std::string& bytes, std::size_t nth) {
  std::uint32_t number = 0;
  std::memcpy(&number, &bytes.at(nth * sizeof number), sizeof number);
  return number;
}

}  // namespace

void Batch::add(std::size_t column, std::string_view cell) {
  columns[column].append(cell).push_back('\n');
  traits[column] |= traits_of(cell);
}

std::size_t LineGroup::block_of(std::uint64_t nth) const {
  return std::ranges::upper_bound(blocks, nth, {}, &Block::lines_before) - blocks.begin() - 1;
}

Store::Store(Source source) : source_(std::move(source)), pieces_(source_.piece_count()) {
  if (source_.size() <= kMostHeld) return;
  std::error_code unusable;
  std::string path = std::filesystem::temp_directory_path(unusable) / "repdiff-XXXXXX";
  errno = unusable.value();
  if (!unusable) spill_ = ::mkostemp(path.data(), O_CLOEXEC);
  if (spill_ < 0) refuse_spill();
  ::unlink(path.c_str());
}

Store::~Store() {
  if (spill_ >= 0) ::close(spill_);
}

void Store::keep(std::size_t piece, std::uint32_t line_count, std::vector<Batch>& batches) {
  std::string bytes;
  for (Batch& batch : batches) {
    batch.kept_at = static_cast<std::uint32_t>(bytes.size());
    // Each part's start, and the end of the last.
    std::vector<std::uint32_t> bounds(1, (batch.columns.size() + 2) * sizeof(std::uint32_t));
    bounds.push_back(bounds.back() + bytes_of(batch.lines).size());
    for (const std::string& column : batch.columns) bounds.push_back(bounds.back() + column.size());
    bytes.reserve(bytes.size() + bounds.back());
    bytes.append(bytes_of(bounds)).append(bytes_of(batch.lines));
    for (const std::string& column : batch.columns) bytes += column;
    batch.columns.clear();
  }
  Piece& kept = pieces_[piece];
  kept.line_count = line_count;
  if (spill_ < 0) {
    kept.held = std::move(bytes);
    return;
  }
  kept.spilled_at = spilled_.fetch_add(bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t put = ::pwrite(spill_, &bytes[done], bytes.size() - done,
                                 static_cast<off_t>(kept.spilled_at + done));
    if (put < 0) refuse_spill();
    done += static_cast<std::size_t>(put);
  }
}

std::string Store::read(const LineGroup::Block& block, std::size_t offset,
                        std::size_t count) const {
  const Piece& piece = pieces_[block.piece];
  offset += block.kept_at;
  if (spill_ < 0) return piece.held.substr(offset, count);
  std::string bytes(count, '\0');
  if (::pread(spill_, bytes.data(), count, static_cast<off_t>(piece.spilled_at + offset)) !=
      std::ssize(bytes)) {
    refuse_spill();
  }
  return bytes;
}

std::string Store::part(const LineGroup::Block& block, std::size_t nth) const {
  const std::string bounds = read(block, nth * sizeof(std::uint32_t), 2 * sizeof(std::uint32_t));
  return read(block, number_in(bounds, 0), number_in(bounds, 1) - number_in(bounds, 0));
}

std::string Store::cells(const LineGroup::Block& block, std::size_t column) const {
  return part(block, column + 1);
}

std::uint32_t Store::line_in_piece(const LineGroup& group, std::uint64_t nth) const {
  const LineGroup::Block& block = group.blocks[group.block_of(nth)];
  return number_in(part(block, 0), nth - block.lines_before);
}

std::uint64_t Store::lines_before(std::size_t piece) const {
  std::uint64_t lines = 0;
  for (std::size_t i = 0; i < piece; ++i) lines += pieces_[i].line_count;
  return lines;
}

std::uint64_t Store::line_number(const LineGroup& group, std::uint64_t nth) const {
  return lines_before(group.blocks[group.block_of(nth)].piece) + line_in_piece(group, nth);
}

std::string Store::line_text(const LineGroup& group, std::uint64_t nth) const {
  const std::string piece = source_.piece(group.blocks[group.block_of(nth)].piece);
  Lines lines(piece);
  for (std::uint32_t left = line_in_piece(group, nth); left > 1; --left) lines.next();
  return std::string(lines.next().value_or(""));
}

}  // namespace repdiff::text
