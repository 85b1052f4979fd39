#include "formats/text/source.h"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include "formats/text/text.h"

namespace repdiff::text {
namespace {

constexpr std::uint64_t kMaxLine = std::uint64_t{16} << 20;
constexpr std::uint64_t kMaxPiece = std::uint64_t{64} << 20;
constexpr std::uint64_t kMaxUtf16 = std::uint64_t{64} << 20;

bool separates_cells(char byte) {
  return std::string_view(",;|\t\r\n").find(byte) != std::string_view::npos;
}

// Whether the line ends within a quoted cell. An inch sign opens none.
bool ends_in_quotes(std::string_view line, bool starts_in_quotes) {
  bool inside = starts_in_quotes;
  for (std::size_t at = 0; (at = line.find('"', at)) != std::string_view::npos; ++at)
    inside = !inside && (at == 0 || line[at - 1] == '"' || separates_cells(line[at - 1]));
  return inside;
}

struct Recoded {
  std::string utf8;
  // EILSEQ for a byte out of place, and EINVAL for a last character that is cut short.
  int failure;
};

Recoded recode(std::string from, const char* encoding) {
  std::string to(from.size() * 3 / 2, '\0');
  char* in = from.data();
  char* out = to.data();
  std::size_t in_left = from.size();
  std::size_t out_left = to.size();
  iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw Error(std::string("iconv lacks ") + encoding);
  ::iconv(converter, &in, &in_left, &out, &out_left);
  const int failure = in_left > 0 ? errno : 0;
  ::iconv_close(converter);
  to.resize(to.size() - out_left);
  return {std::move(to), failure};
}

std::string from_utf16(const InputFile& file) {
  if (file.size() > kMaxUtf16) throw NotText("it is UTF-16 of more than 64 MiB; save it as UTF-8");
  Recoded text = recode(file.read_some(0, file.size()), "UTF-16");
  if (text.failure != 0) throw NotText("it starts as UTF-16, but does not go on so");
  return std::move(text.utf8);
}

}  // namespace

bool is_utf8(std::string bytes) { return recode(std::move(bytes), "UTF-8").failure != EILSEQ; }

bool starts_as_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

bool has_control_bytes(std::string_view bytes) {
  unsigned char found = 0;
  for (const char signed_byte : bytes) {
    const auto byte = static_cast<unsigned char>(signed_byte);
    // Bells, backspaces and escapes come with progress bars. No branches, so that it is vectorised.
    found |=
        static_cast<unsigned char>((byte < '\a') | ((byte > '\r') & (byte < ' ') & (byte != 0x1b)));
  }
  return found != 0;
}

Source::Source(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {
  const std::string start = file_->read_some(0, 3);
  if (start == "\xef\xbb\xbf") start_ = start.size();
  if (starts_as_utf16(start)) utf8_ = from_utf16(*file_);
}

void Source::join_pieces() {
  if (size() <= kMaxPiece) piece_size_ = kMaxPiece;
}

std::string Source::read(std::uint64_t offset, std::size_t count) const {
  return utf8_ ? utf8_->substr(offset, count) : file_->read_some(start_ + offset, count);
}

std::uint64_t Source::line_start(std::uint64_t offset, std::uint64_t limit) const {
  constexpr std::size_t kStep = 4096;
  if (offset == 0) return 0;
  limit = std::min(limit, size());
  for (std::uint64_t at = offset - 1; at < limit; at += kStep) {
    // One more byte, to see the LF of a CRLF.
    const std::string bytes = read(at, kStep + 1);
    const std::size_t end = std::min(bytes.find('\n'), bytes.find('\r'));
    if (end < kStep)
      return std::min(limit, at + end + (bytes.compare(end, 2, "\r\n") == 0 ? 2 : 1));
  }
  return limit;
}

std::string Source::piece(std::size_t nth) const {
  const std::uint64_t next = (nth + 1) * piece_size_;
  const std::uint64_t start = line_start(nth * piece_size_, next);
  if (start == next) return {};
  std::string bytes = read(start, line_start(next, next + kMaxLine + 2) - start);
  // Only the last line can be longer than a piece.
  const std::size_t end = bytes.find_last_not_of("\r\n");
  if (end != std::string::npos && end - (bytes.find_last_of("\r\n", end) + 1) >= kMaxLine)
    throw NotText("it has a line of more than 16 MiB");
  return bytes;
}

// Whether the next quote that is not doubled stands at the end of a cell. Leaves it in next_quote_.
bool Lines::closes_cell() {
  next_quote_ = piece_.find('"', at_);
  while (next_quote_ < piece_.size() && piece_.substr(next_quote_).starts_with("\"\""))
    next_quote_ = piece_.find('"', next_quote_ + 2);
  return next_quote_ < piece_.size() &&
         (next_quote_ + 1 == piece_.size() || separates_cells(piece_[next_quote_ + 1]));
}

std::optional<std::string_view> Lines::next_row() {
  const std::size_t start = at_;
  if (count_ == 0 || next_quote_ < at_) next_quote_ = piece_.find('"', at_);
  std::optional<std::string_view> row = next();
  if (!row || next_quote_ >= at_) return row;
  const std::uint32_t first = number_;
  for (bool open = ends_in_quotes(*row, false); open && closes_cell();) {
    std::string_view last;
    while (at_ <= next_quote_) last = next().value();
    open = ends_in_quotes(last, true);
    row =
        piece_.substr(start, static_cast<std::size_t>(last.data() - &piece_[start]) + last.size());
  }
  number_ = first;
  return row;
}

}  // namespace repdiff::text
