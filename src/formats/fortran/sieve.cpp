#include "formats/fortran/sieve.h"

#include <algorithm>
#include <utility>

namespace repdiff::fortran {
namespace {

// Calls take(start) for each row that starts before `to`, from the one that holds `from`.
template <class Take>
void for_rows(const Rows& rows, std::uint64_t from, std::uint64_t to, Take take) {
  for (std::uint64_t row = from - (from - rows.first) % rows.stride; row < to; row += rows.stride)
    take(row);
}

// Calls take(at, size) for what lies within `window` of these spans in each row.
template <class Take>
void for_spans(const Rows& rows, const std::vector<Span>& spans, Span window, Take take) {
  const std::uint64_t end = window.offset + window.size;
  for (const Span& span : spans) {
    for_rows(rows, window.offset, end, [&](std::uint64_t row) {
      const std::uint64_t from = std::max(row + span.offset, window.offset);
      const std::uint64_t to = std::min(row + span.offset + span.size, end);
      if (from < to) take(from, to - from);
    });
  }
}

}  // namespace

ReadBytes without_strays(ReadBytes read, const Rows& rows, const Strays& strays) {
  std::vector<Span> spans = strays.texts;
  spans.insert(spans.end(), strays.integers.begin(), strays.integers.end());
  if (spans.empty()) return read;
  return [read = std::move(read), rows, spans](std::uint64_t offset, std::span<std::byte> into) {
    read(offset, into);
    for_spans(rows, spans, {offset, into.size()}, [&](std::uint64_t at, std::uint64_t size) {
      std::memset(&into[at - offset], 0, size);
    });
  };
}

ReadBytes only_integers(ReadBytes read, const Rows& rows, const Reading& reading) {
  return [read = std::move(read), rows, reading](std::uint64_t offset, std::span<std::byte> into) {
    // One more word at either end, for the other half of an f64.
    const std::uint64_t end = rows.first + (rows.count - 1) * rows.stride + rows.size;
    const std::uint64_t from = std::max(offset, rows.first + kWord) - kWord;
    const std::uint64_t to = std::min(offset + into.size() + kWord, end);
    std::vector<std::byte> bytes(to - from);
    std::vector<std::byte> kept(to - from);
    read(from, bytes);
    const auto keep = [&](std::uint64_t at, std::uint64_t size) {
      std::memcpy(&kept[at - from], &bytes[at - from], size);
    };
    for_spans(rows, reading.strays.integers, {from, to - from}, keep);
    if (reading.has_scattered_integers()) {
      const std::uint64_t size = reading.element.size;
      for_rows(rows, from, to, [&](std::uint64_t row) {
        std::uint64_t at = row + reading.lead;
        if (at < from) at += (from - at + size - 1) / size * size;
        for (; at + size <= std::min(row + rows.size, to); at += size) {
          const Words words(&bytes[at - from], reading.element);
          if (words.is_integer() && !words.is_zero()) keep(at, size);
        }
      });
    }
    std::memcpy(into.data(), &kept[offset - from], into.size());
  };
}

ReadBytes joined(ReadBytes read, const Rows& rows, const std::vector<Span>& spans) {
  return [read = std::move(read), rows, spans, size = total_size(spans)](
             std::uint64_t offset, std::span<std::byte> into) {
    std::vector<std::byte> bytes;
    for (std::uint64_t row = offset / size; row * size < offset + into.size(); ++row) {
      for (const Span& span : spans) {
        bytes.resize(bytes.size() + span.size);
        read(rows.first + row * rows.stride + span.offset, std::span(bytes).last(span.size));
      }
    }
    std::memcpy(into.data(), &bytes[offset % size], into.size());
  };
}

std::uint64_t total_size(const std::vector<Span>& spans) {
  std::uint64_t size = 0;
  for (const Span& span : spans) size += span.size;
  return size;
}

}  // namespace repdiff::fortran
