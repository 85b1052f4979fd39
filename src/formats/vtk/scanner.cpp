#include "formats/vtk/scanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "model/numeral.h"

namespace repdiff::vtk {

void Scanner::seek(std::uint64_t position) {
  if (position > end_) throw Damaged("truncated: it ends within an array");
  at_ = position;
}

std::string_view Scanner::peek(std::size_t count) {
  constexpr std::uint64_t kWindow = 1 << 16;
  if (at_ < window_start_ || std::min(at_ + count, end_) > window_start_ + window_.size()) {
    window_start_ = at_;
    window_.resize(std::min(std::max<std::uint64_t>(count, kWindow), left()));
    file_->read(at_, std::as_writable_bytes(std::span(window_)));
  }
  return std::string_view(window_).substr(at_ - window_start_);
}

std::string Scanner::take(std::uint64_t count) {
  if (count > left()) throw Damaged("truncated: it ends within a text");
  std::string text(peek(count).substr(0, count));
  at_ += count;
  return text;
}

void Scanner::skip_blanks() {
  while (left() > 0) {
    for (const char byte : peek()) {
      if (!text::is_blank(byte)) return;
      ++at_;
    }
  }
}

void Scanner::skip_to(char byte) {
  while (left() > 0 && peek().front() != byte) at_ += std::min(peek().find(byte), peek().size());
}

std::string_view Scanner::word() {
  constexpr std::size_t kLongest = 1024;
  skip_blanks();
  const std::string_view rest = peek(kLongest).substr(0, kLongest);
  std::size_t size = 0;
  while (size < rest.size() && !text::is_blank(rest[size])) ++size;
  if (size == kLongest) throw Error(fmt::format("the word at byte {} is too long", at_));
  at_ += size;
  return rest.substr(0, size);
}

std::string Scanner::line() {
  const std::uint64_t start = at_;
  skip_to('\n');
  const std::uint64_t size = std::min(at_ + 1, end_) - start;
  at_ = start;
  std::string text = take(size);
  while (!text.empty() && text::is_blank(text.back())) text.pop_back();
  return text;
}

std::uint64_t count_of(std::string_view word) {
  word = trimmed(word);
  std::uint64_t count = 0;
  const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), count);
  if (failure != std::errc() || end != word.data() + word.size() || count >> 48 != 0)
    throw Error(fmt::format("\"{}\" is not a count", excerpt(word, 0)));
  return count;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && text::is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && text::is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace repdiff::vtk
