#include "formats/hdf5/header_cache.h"

#include <array>

#include "formats/hdf5/object_header.h"

namespace repdiff::hdf5 {
namespace {

// These bound the memory that is wasted on a file whose headers all differ.
constexpr std::size_t kMaxKnown = 1024;
constexpr std::size_t kMaxKeyBytes = 4096;

std::string all_but_address(const ObjectHeader& header) {
  std::string key;
  for (const auto& [type, flags, body] : header.messages) {
    const std::array<std::size_t, 3> prefix = {type, flags, body.size()};
    key.append(reinterpret_cast<const char*>(prefix.data()), sizeof prefix).append(body);
    if (type == ObjectHeader::kLayout) key.erase(key.size() - body.size() + 2, 8);
  }
  return key;
}

}  // namespace

std::optional<HeaderCache::Entry> HeaderCache::find(const File& file, haddr_t address) {
  miss_.reset();
  if (!file.is_plain()) return std::nullopt;
  const std::optional<ObjectHeader> header = read_object_header(*file.input(), address);
  if (!header || header->version != 1) return std::nullopt;
  const std::string_view layout = header->layout(ObjectHeader::LayoutClass::contiguous);
  if (layout.size() < 16) return std::nullopt;
  const std::uint64_t offset = number_at(layout, 0);
  const std::uint64_t file_size = file.input()->size();
  if (offset > file_size || number_at(layout, 8) > file_size - offset) return std::nullopt;

  Key key(&file, all_but_address(*header));
  const auto found = known_.find(key);
  if (found == known_.end()) {
    miss_ = {std::move(key), address, offset};
    return std::nullopt;
  }
  Entry dataset = found->second;
  dataset.storage.address = address;
  dataset.storage.offset = offset;
  return dataset;
}

void HeaderCache::remember(const Storage& storage, const std::vector<Attribute>& attributes) {
  if (miss_ && miss_->key.first == storage.file.get() && miss_->address == storage.address &&
      storage.route == Storage::Route::contiguous && storage.offset == miss_->offset &&
      known_.size() < kMaxKnown && miss_->key.second.size() <= kMaxKeyBytes) {
    known_.try_emplace(miss_->key, Entry{storage, attributes});
  }
}

}  // namespace repdiff::hdf5
