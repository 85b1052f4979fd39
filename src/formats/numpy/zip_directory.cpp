#include "formats/numpy/zip_directory.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "model/error.h"
#include "model/text.h"

namespace repdiff::numpy {
namespace {

constexpr std::string_view kLocalHeader = "PK\3\4";
constexpr std::size_t kLocalHeaderSize = 30;
// Stands for a number that is in the zip64 extension.
constexpr std::uint64_t kInZip64 = 0xffffffff;

[[noreturn]] void damaged(std::string_view what) {
  throw Error(fmt::format("the archive is damaged: {}", what));
}

// Takes little-endian fields, one after another.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view bytes(std::size_t count) {
    if (count > rest_.size()) damaged("a header is cut short");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }
  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes(size).data(), size);
    return value;
  }

 private:
  std::string_view rest_;
};

struct Directory {
  std::uint64_t size;
  std::uint64_t offset;
  std::uint64_t end;
};

Directory zip64_directory(const InputFile& file, std::uint64_t offset) {
  const std::string record = file.read_some(offset, 56);
  Fields fields(record);
  if (fields.bytes(4) != "PK\6\6") damaged("its zip64 record is missing");
  fields.bytes(36);
  return {fields.number(8), fields.number(8), offset};
}

Directory find_directory(const InputFile& file) {
  constexpr std::size_t kEndSize = 22;
  constexpr std::size_t kLocatorSize = 20;
  constexpr std::uint64_t kTail = kLocatorSize + kEndSize + 0xffff;
  const std::uint64_t tail_start = file.size() - std::min(file.size(), kTail);
  const std::string tail = file.read_some(tail_start, kTail);
  const std::size_t at =
      tail.size() < kEndSize ? std::string::npos : tail.rfind("PK\5\6", tail.size() - kEndSize);
  if (at == std::string::npos) throw Error("truncated: the archive's directory is missing");
  Fields end(std::string_view(tail).substr(at + 12));
  const Directory directory{end.number(4), end.number(4), tail_start + at};
  end.bytes(end.number(2));  // a comment
  if (!end.empty()) throw Error("there are bytes after the end of the archive");
  if (at < kLocatorSize || tail.compare(at - kLocatorSize, 4, "PK\6\7") != 0) return directory;
  return zip64_directory(file, Fields(std::string_view(tail).substr(at - 12)).number(8));
}

// The fields that the directory and a member's local header have in common.
struct Description {
  std::uint64_t flags;
  std::uint64_t method;
  std::uint64_t time;
  std::uint64_t crc;
  std::uint64_t stored_size;
  std::uint64_t size;
  std::uint64_t name_size;
  std::uint64_t extra_size;

  static Description take(Fields& from) {
    return {from.number(2), from.number(2), from.number(4), from.number(4),
            from.number(4), from.number(4), from.number(2), from.number(2)};
  }
  bool is_encrypted() const { return (flags & 1) != 0; }
  // A writer that cannot seek puts the checksum and the sizes after the data.
  bool has_descriptor() const { return (flags & 8) != 0; }
};

struct Entry {
  Description about;
  std::string name{};
  std::uint64_t header_offset = 0;
};

Entry take_entry(Fields& directory) {
  if (directory.bytes(4) != "PK\1\2") damaged("its directory holds something else");
  directory.bytes(4);
  Entry entry{Description::take(directory)};
  const std::uint64_t comment_size = directory.number(2);
  directory.bytes(8);
  entry.header_offset = directory.number(4);
  entry.name = directory.bytes(entry.about.name_size);
  for (Fields extras(directory.bytes(entry.about.extra_size)); !extras.empty();) {
    const bool is_zip64 = extras.number(2) == 1;
    Fields extra(extras.bytes(extras.number(2)));
    for (std::uint64_t* number :
         {&entry.about.size, &entry.about.stored_size, &entry.header_offset}) {
      if (is_zip64 && *number == kInZip64) *number = extra.number(8);
    }
  }
  directory.bytes(comment_size);
  return entry;
}

std::string why_unreadable(const Description& about) {
  // The most that deflate can achieve.
  constexpr std::uint64_t kMaxRatio = 1032;
  if (about.is_encrypted()) return "it is encrypted";
  if (about.method != 0 && about.method != 8)
    return fmt::format("it is compressed by ZIP's method {}, not by deflate", about.method);
  if (about.method == 0 ? about.size != about.stored_size
                        : about.size / kMaxRatio > about.stored_size)
    return "its size in the archive's directory is damaged";
  return {};
}

// `end` is where the next member, or the directory, starts.
Member locate(const InputFile& file, const Entry& entry, std::uint64_t end) {
  const Description& about = entry.about;
  const std::string header =
      file.read_some(entry.header_offset, kLocalHeaderSize + about.name_size);
  Fields fields(header);
  const bool is_header = fields.bytes(6).starts_with(kLocalHeader);
  const Description own = Description::take(fields);
  if (!is_header || own.method != about.method || fields.bytes(own.name_size) != entry.name ||
      (own.crc != about.crc && !about.has_descriptor())) {
    damaged(fmt::format("the header of {} does not agree with the directory", entry.name));
  }
  const std::uint64_t offset = entry.header_offset + header.size() + own.extra_size;
  if (offset > end || about.stored_size > end - offset)
    damaged(fmt::format("{} overlaps what follows it", entry.name));
  const std::uint64_t gap = end - offset - about.stored_size;
  if (about.has_descriptor() ? gap < 12 || gap > 24 || gap % 4 != 0 : gap != 0)
    damaged(fmt::format("no member holds the {} after {}", count_text(gap, "byte"), entry.name));
  return {entry.name,
          offset,
          about.stored_size,
          about.size,
          static_cast<std::uint32_t>(about.crc),
          about.method == 8,
          why_unreadable(about)};
}

}  // namespace

std::vector<Member> zip_members(const InputFile& file) {
  const Directory directory = find_directory(file);
  if (directory.offset > directory.end || directory.size != directory.end - directory.offset)
    damaged("its directory is not where it should be");
  if (directory.size > 256 << 20) throw Error("the archive's directory is larger than 256 MiB");
  const std::string listed = file.read_some(directory.offset, directory.size);
  std::vector<Entry> entries;
  for (Fields fields(listed); !fields.empty();) entries.push_back(take_entry(fields));
  std::ranges::stable_sort(entries, {}, &Entry::header_offset);

  const auto start_of = [&](std::size_t i) {
    return i < entries.size() ? std::min(entries[i].header_offset, directory.offset)
                              : directory.offset;
  };
  if (start_of(0) != 0) damaged("no member holds its first bytes");
  std::vector<Member> members;
  for (std::size_t i = 0; i < entries.size(); ++i)
    members.push_back(locate(file, entries[i], start_of(i + 1)));
  return members;
}

std::string first_member_name(const InputFile& file) {
  const std::string header = file.read_some(0, kLocalHeaderSize);
  if (header.size() < kLocalHeaderSize || !header.starts_with(kLocalHeader)) return {};
  Fields fields(std::string_view(header).substr(6));
  return file.read_some(kLocalHeaderSize, Description::take(fields).name_size);
}

}  // namespace repdiff::numpy
