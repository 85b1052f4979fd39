#include "formats/hdf5/object_header.h"

#include <algorithm>

namespace repdiff::hdf5 {
namespace {

constexpr std::uint16_t kPadding = 0;
constexpr std::uint16_t kOldTimeStamp = 14;
constexpr std::uint16_t kContinuation = 16;
constexpr std::uint16_t kTimeStamp = 18;

constexpr std::size_t kUsualBytes = 512;
constexpr std::uint64_t kMaxBytes = std::uint64_t{1} << 20;
constexpr std::size_t kMaxParts = 64;

class Parser {
 public:
  Parser(const InputFile& file, std::uint64_t address)
      : file_(file), address_(address), start_(file.read_some(address, kUsualBytes)) {}

  std::optional<ObjectHeader> parse() && {
    if (!read_prefix()) return std::nullopt;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (i == kMaxParts || !read_part(parts_[i], i > 0)) return std::nullopt;
    }
    return std::move(header_);
  }

 private:
  struct Part {
    std::uint64_t address;
    std::uint64_t size;
  };

  bool read_prefix() {
    constexpr std::size_t kLongestPrefix = 34;
    if (start_.size() < kLongestPrefix) return false;
    if (start_[0] == 1) {
      parts_.push_back({address_ + 16, number_at(start_, 8, 4)});
      return true;
    }
    const std::uint64_t flags = number_at(start_, 5, 1);
    if (!start_.starts_with("OHDR\2") || flags >= 64) return false;
    // Times, limits for attributes, and each message's order of creation are optional.
    const std::size_t at = 6 + ((flags & 32) != 0 ? 16 : 0) + ((flags & 16) != 0 ? 4 : 0);
    const std::size_t width = std::size_t{1} << (flags & 3);
    message_prefix_ = (flags & 4) != 0 ? 6 : 4;
    header_.version = 2;
    parts_.push_back({address_ + at + width, number_at(start_, at, width)});
    return true;
  }

  bool read_part(Part part, bool is_continuation) {
    if (part.size > room_) return false;
    room_ -= part.size;
    const bool at_hand = !is_continuation && part.address + part.size <= address_ + start_.size();
    const std::string bytes = at_hand ? start_.substr(part.address - address_, part.size)
                                      : file_.read_some(part.address, part.size);
    if (bytes.size() != part.size) return false;
    if (header_.version == 1 || !is_continuation) return read_messages(bytes);
    // Between a signature and a checksum.
    return bytes.size() >= 8 && bytes.starts_with("OCHK") &&
           read_messages(std::string_view(bytes).substr(4, bytes.size() - 8));
  }

  bool read_messages(std::string_view bytes) {
    const std::size_t type_width = header_.version == 1 ? 2 : 1;
    while (bytes.size() >= message_prefix_) {
      const auto type = static_cast<std::uint16_t>(number_at(bytes, 0, type_width));
      const std::size_t size = number_at(bytes, type_width, 2);
      const auto flags = static_cast<std::uint8_t>(bytes[type_width + 2]);
      const std::string_view body = bytes.substr(message_prefix_, size);
      if (body.size() != size || (type == kContinuation && size < 16)) return false;
      if (type == kContinuation) {
        parts_.push_back({number_at(body, 0), number_at(body, 8)});
      } else if (type != kPadding && type != kOldTimeStamp && type != kTimeStamp) {
        header_.messages.push_back({type, flags, std::string(body)});
      }
      bytes.remove_prefix(message_prefix_ + size);
    }
    return bytes.empty() || header_.version == 2;
  }

  const InputFile& file_;
  std::uint64_t address_;
  std::string start_;
  std::size_t message_prefix_ = 8;
  std::uint64_t room_ = kMaxBytes;
  std::vector<Part> parts_;
  ObjectHeader header_;
};

}  // namespace

std::string_view ObjectHeader::layout(LayoutClass kind) const {
  if (std::ranges::count(messages, kLayout, &Message::type) != 1) return {};
  const std::string_view body = std::ranges::find(messages, kLayout, &Message::type)->body;
  const bool fits = body.size() >= 2 && body[0] == 3 && body[1] == static_cast<char>(kind);
  return fits ? body.substr(2) : std::string_view();
}

std::optional<ObjectHeader> read_object_header(const InputFile& file, std::uint64_t address) {
  return Parser(file, address).parse();
}

}  // namespace repdiff::hdf5
