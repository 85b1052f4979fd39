#include "formats/grib/framing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/grib/gaps.h"
#include "formats/grib/octets.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

constexpr std::uint64_t kEndMarkerSize = 4;

class Framer {
 public:
  Framer(const InputFile& file, const std::function<void(const Field&)>& visit)
      : file_(file, {0, file.size()}, Window::kForHeaders), visit_(visit) {}

  GapBytes run() {
    // In a Fortran sequential file, a length of 4 or 8 bytes stands before and after each message.
    std::uint64_t markers = 0;
    for (std::uint64_t end = 0;; end = field_.message.end()) {
      const std::uint64_t start = find_message(file_, end);
      const ByteRange gap{end, start - end};
      if (end == 0 && (gap.size == 4 || gap.size == 8)) markers = 16;
      if (!is_harmless_gap(file_, gap) && gap.size > markers) add_gap(gap);
      if (start == file_.size()) break;
      frame_message(start);
    }
    if (messages_ == 0) throw Error("holds no GRIB message");
    return gaps_;
  }

 private:
  void add_gap(ByteRange gap) {
    gaps_.count += gap.size;
    for (std::uint64_t at = gap.offset; at < gap.end(); at += Window::kForHeaders) {
      const std::size_t size = std::min<std::uint64_t>(Window::kForHeaders, gap.end() - at);
      gaps_.checksum = checksum(file_.view(at, size), gaps_.checksum);
    }
  }

  void frame_message(std::uint64_t start) {
    field_ = {};
    field_.message_number = ++messages_;
    field_.message.offset = start;
    try {
      field_.edition = static_cast<int>(number(start + 7, 1));
      field_.edition == 1 ? frame_edition_1(start) : frame_edition_2(start);
    } catch (const Error& error) {
      throw Error(field_.locate(error.what()));
    }
  }

  void frame_edition_1(std::uint64_t start) {
    std::uint64_t at = start + 8;
    const auto next_section = [&] {
      const ByteRange section{at, number(at, 3)};
      at = section.end();
      return section;
    };
    const std::uint64_t flags = number(at + 7, 1);
    field_.product = next_section();
    if ((flags & 0x80) != 0) field_.grid = at_least(next_section(), 6);
    if ((flags & 0x40) != 0) field_.bitmap = at_least(next_section(), 6);
    field_.data = next_section();

    // Past 8 MiB, ECMWF counts the length in units of 120 bytes, and the data section's length
    // field holds the correction.
    std::uint64_t size = number(start + 4, 3);
    const bool large = size >> 23 != 0 && field_.data.size < 120;
    if (large) size = 120 * (size & all_ones(23)) - field_.data.size + kEndMarkerSize;
    const std::uint64_t end = delimit(size);
    if (large && field_.data.offset < end) field_.data.size = end - field_.data.offset;
    if (at_least(field_.data, 11).end() > end) throw_bad_lengths();
    if (!is_harmless_gap(file_, {field_.data.end(), end - field_.data.end()})) throw_bad_lengths();
    visit_(field_);
  }

  void frame_edition_2(std::uint64_t start) {
    const std::array<ByteRange*, 8> sections = {
        nullptr,         &field_.identification, &field_.local,  &field_.grid,
        &field_.product, &field_.packing,        &field_.bitmap, &field_.data};
    field_.discipline = static_cast<int>(number(start + 6, 1));
    const std::uint64_t end = delimit(number(start + 8, 8));
    ByteRange last_bitmap;
    std::uint64_t previous = 0;
    for (std::uint64_t at = start + 16; at < end;) {
      const ByteRange section = at_least({at, number(at, 4)}, 5);
      if (section.end() > end) throw_bad_lengths();
      const std::uint64_t kind = number(at + 4, 1);
      if (!may_follow(previous, kind)) {
        throw Error(fmt::format("damaged: section {} follows section {}", kind, previous));
      }
      *sections[kind] = section;
      if (kind == 6) resolve_bitmap(last_bitmap);
      if (kind == 7) visit_(field_);
      previous = kind;
      at = section.end();
    }
    if (previous != 7) throw Error("damaged: it ends without a data section");
  }

  static bool may_follow(std::uint64_t previous, std::uint64_t kind) {
    if (previous == 7) return kind >= 2 && kind <= 4;
    return kind == previous + 1 || (previous == 1 && kind == 3);
  }

  void resolve_bitmap(ByteRange& last_bitmap) {
    constexpr std::uint64_t kReused = 254;
    constexpr std::uint64_t kAbsent = 255;
    const std::uint64_t indicator = number(at_least(field_.bitmap, 6).offset + 5, 1);
    if (indicator == kAbsent) {
      field_.bitmap = {};
    } else if (indicator != kReused) {
      last_bitmap = field_.bitmap;
    } else if (last_bitmap.size == 0) {
      throw Error("damaged: a field reuses a bitmap, but none precedes it");
    } else {
      field_.bitmap = last_bitmap;
    }
  }

  // Sets the message's size, and returns where its sections end.
  std::uint64_t delimit(std::uint64_t size) {
    const std::uint64_t left = file_.size() - field_.message.offset;
    if (size > left) {
      throw Error(fmt::format("truncated: it declares {} bytes, but only {} remain", size, left));
    }
    field_.message.size = size;
    const std::uint64_t end = at_least(field_.message, kMessageStartSize).end() - kEndMarkerSize;
    if (file_.view(end, kEndMarkerSize) != "7777") {
      throw Error("damaged: the end marker 7777 is not where its length says");
    }
    return end;
  }

  std::uint64_t number(std::uint64_t offset, std::size_t size) {
    const std::string_view bytes = file_.view_some(offset, size);
    if (bytes.size() < size)
      throw Error("truncated or damaged: a section lies past the file's end");
    return Octets(bytes, "").natural(size);
  }

  static ByteRange at_least(ByteRange section, std::uint64_t size) {
    if (section.size < size) throw_bad_lengths();
    return section;
  }

  [[noreturn]] static void throw_bad_lengths() {
    throw Error("damaged: the lengths of its sections do not add up");
  }

  Window file_;
  const std::function<void(const Field&)>& visit_;
  std::uint64_t messages_ = 0;
  Field field_;
  GapBytes gaps_;
};

}  // namespace

GapBytes for_each_field(const InputFile& file, const std::function<void(const Field&)>& visit) {
  return Framer(file, visit).run();
}

}  // namespace repdiff::grib
