#include "formats/grib/gaps.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/grib/octets.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

constexpr std::string_view kStart = "GRIB";
constexpr std::string_view kEnd = "7777";
constexpr std::size_t kChunk = 1024;
constexpr std::size_t kMaxHeading = 256;
constexpr std::size_t kMaxLeftover = std::size_t{1} << 20;

// Where `word` first lies within `range`, or the end of the range.
std::uint64_t find(Window& file, ByteRange range, std::string_view word) {
  for (std::uint64_t at = range.offset; at < range.end(); at += kChunk) {
    const std::size_t size = std::min<std::uint64_t>(kChunk + word.size() - 1, range.end() - at);
    const std::size_t found = file.view(at, size).find(word);
    if (found != std::string_view::npos) return at + found;
  }
  return range.end();
}

bool is_padding(Window& file, ByteRange gap) {
  constexpr std::string_view kFillers("\0\3\r\n ", 5);
  for (std::uint64_t at = gap.offset; at < gap.end(); at += kChunk) {
    const std::string_view chunk = file.view(at, std::min<std::uint64_t>(kChunk, gap.end() - at));
    if (chunk.find_first_not_of(kFillers) != std::string_view::npos) return false;
  }
  return true;
}

// A heading may well hold "7777", in a length or a sequence number. No message is all text.
bool is_heading(std::string_view bytes) {
  bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
  return std::ranges::all_of(bytes, [](char c) {
    return (c >= ' ' && c <= '~') || c == '\r' || c == '\n' || c == '\1' || c == '\3';
  });
}

// Whether anything before an end marker looks like a header: the start of a message, or the length
// of a data section that reaches just to the marker.
bool has_header(std::string_view bytes) {
  if (bytes.find(kStart) != std::string_view::npos) return true;
  const std::size_t end = bytes.rfind(kEnd);
  Octets octets(bytes, "last");
  for (std::size_t at = 0; at + 5 <= end; ++at) {
    const std::uint64_t five = octets.at(at + 1).natural(5);
    if (five == ((end - at) << 8 | 7) || five >> 16 == end - at) return true;
  }
  return false;
}

// A file that was written over a longer one ends in the old one's last packed values and its end
// marker. Such files are in circulation, and they have lost nothing.
bool is_leftover(Window& file, ByteRange tail) {
  if (tail.offset == 0 || tail.size > kMaxLeftover) return false;
  const std::string_view bytes = file.view(tail.offset, tail.size);
  const bool wiped = bytes.find_first_not_of(bytes.front()) >= 4;
  return !wiped && bytes.find(kEnd) + kEnd.size() == bytes.size() && !has_header(bytes);
}

void check_not_cut(Window& file, ByteRange tail) {
  const std::size_t size = std::min<std::uint64_t>(tail.size, kMessageStartSize);
  const std::string_view last = file.view(tail.end() - size, size);
  if (last.find(kStart) != std::string_view::npos || last.ends_with("G") || last.ends_with("GR") ||
      last.ends_with("GRI")) {
    throw Error(fmt::format("truncated: the file ends within the start of a message, at byte {}",
                            tail.end()));
  }
}

}  // namespace

bool starts_message(std::string_view bytes) {
  if (bytes.size() < kMessageStartSize || !bytes.starts_with(kStart)) return false;
  Octets start(bytes, "indicator");
  const int edition = start.at(8).code();
  if (edition == 2) return start.natural(3) == 0 && start.at(21).code() == 1;
  const std::uint64_t product_size = start.natural(3);
  return edition == 1 && product_size >= 28 && product_size < 65536;
}

std::uint64_t find_message(Window& file, std::uint64_t from) {
  for (;; ++from) {
    from = find(file, {from, file.size() - from}, kStart);
    if (from == file.size() || starts_message(file.view_some(from, kMessageStartSize))) return from;
  }
}

bool is_harmless_gap(Window& file, ByteRange gap) {
  if (is_padding(file, gap)) return true;
  const bool is_tail = gap.end() == file.size();
  if (is_tail) check_not_cut(file, gap);
  if (gap.size <= kMaxHeading && is_heading(file.view(gap.offset, gap.size))) return !is_tail;
  if (find(file, gap, kEnd) == gap.end()) return false;
  if (is_tail && is_leftover(file, gap)) return false;
  throw Error(fmt::format("the {} bytes from byte {} hold a message whose start is damaged",
                          gap.size, gap.offset));
}

}  // namespace repdiff::grib
