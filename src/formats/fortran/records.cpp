#include "formats/fortran/records.h"

#include <algorithm>

#include "kernel/decode.h"

namespace repdiff::fortran {
namespace {

constexpr std::size_t kWindowBytes = 2048;
constexpr std::size_t kMaxParts = std::size_t{1} << 20;

std::uint64_t magnitude(std::int64_t marker) {
  return marker < 0 ? -static_cast<std::uint64_t>(marker) : static_cast<std::uint64_t>(marker);
}

Chain follow(const InputFile& file, Markers markers) {
  Chain chain{markers};
  RecordWalker walker(file, markers);
  // Zeros chain as empty records, and need not be followed to the end.
  while (chain.records < 64 * (chain.nontrivial + 1) && walker.next() != nullptr) {
    ++chain.records;
    chain.nontrivial += walker.is_nontrivial();
  }
  chain.end = walker.position();
  chain.is_complete = chain.end == file.size() && chain.nontrivial > 0;
  return chain;
}

}  // namespace

std::string_view RecordWalker::bytes(std::uint64_t offset, std::size_t count) {
  if (offset < window_offset_ || offset + count > window_offset_ + window_.size()) {
    window_ = file_.read_some(offset, kWindowBytes);
    window_offset_ = offset;
  }
  return std::string_view(window_).substr(offset - window_offset_, count);
}

std::int64_t RecordWalker::marker(std::uint64_t offset) {
  const Encoding encoding{markers_.size == 4 ? DType::i32 : DType::i64, markers_.big_endian};
  return sign_extended(encoding.type,
                       stored_bits(encoding, bytes(offset, markers_.size).data(), 0));
}

bool RecordWalker::is_nontrivial() const {
  return !start_.starts_with(std::string_view(start_).substr(markers_.size));
}

// A negative length before a part says that another follows; after it, that one came before.
const Record* RecordWalker::next() {
  record_.parts.clear();
  record_.size = 0;
  const std::uint64_t frame = 2 * markers_.size;
  for (std::uint64_t at = position_; file_.size() - at >= frame;) {
    const std::int64_t before = marker(at);
    const std::uint64_t size = magnitude(before);
    if (size > file_.size() - at - frame) break;
    const bool is_first = record_.parts.empty();
    if (is_first) start_ = bytes(at, markers_.size + std::min<std::uint64_t>(size, 256));
    const auto length = static_cast<std::int64_t>(size);
    if (marker(at + markers_.size + size) != (is_first ? length : -length)) break;
    if (record_.parts.size() == kMaxParts)
      throw Error("a record is continued more than 2^20 times");
    record_.parts.push_back({at + markers_.size, record_.size});
    record_.size += size;
    at += frame + size;
    if (before < 0) continue;
    position_ = at;
    return &record_;
  }
  return nullptr;
}

Chain best_chain(const InputFile& file, bool prefer_big_endian) {
  Chain best;
  for (const std::size_t size : {4, 8}) {
    for (const bool big_endian : {prefer_big_endian, !prefer_big_endian}) {
      const Chain chain = follow(file, {size, big_endian});
      if (chain.is_complete) return chain;
      if (chain.nontrivial > best.nontrivial) best = chain;
    }
  }
  return best;
}

}  // namespace repdiff::fortran
