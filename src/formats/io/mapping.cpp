#include "formats/io/mapping.h"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "model/error.h"

namespace repdiff {

struct MappedRegion {
  std::atomic<const char*> name = nullptr;
  std::atomic<std::byte*> bytes = nullptr;
  std::atomic<std::size_t> size = 0;
};

namespace {

// The page cache's largest pieces, each of which is mapped in one step.
constexpr std::uint64_t kHugePage = std::uint64_t{2} << 20;
constexpr std::size_t kWindowBytes = 2 * kHugePage;

bool mapping_is_allowed = false;
// A fixed table, because a signal handler walks it. It bounds the memory too.
std::array<MappedRegion, 16> mapped_regions;

// These file systems keep their cache in large pieces. Elsewhere, and above all over a network,
// mapping each page costs more than copying it.
bool maps_cheaply(const InputFile& file) {
  struct statfs system {};
  if (::fstatfs(file.descriptor(), &system) != 0) return false;
  return system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
         system.f_type == OVERLAYFS_SUPER_MAGIC;
}

// Null on failure.
void* map_range(const InputFile& file, std::uint64_t offset, std::size_t size, int flags) {
  void* bytes =
      ::mmap(nullptr, size, PROT_READ, flags, file.descriptor(), static_cast<off_t>(offset));
  return bytes == MAP_FAILED ? nullptr : bytes;
}

}  // namespace

std::string_view map_whole(const InputFile& file) {
  if (file.size() == 0) return {};
  // Some FUSE file systems refuse a shared mapping.
  const void* bytes = map_range(file, 0, file.size(), MAP_PRIVATE);
  if (bytes == nullptr) throw Error("cannot read " + file.name());
  return {static_cast<const char*>(bytes), file.size()};
}

void allow_mapping() { mapping_is_allowed = true; }

const char* file_mapped_at(const void* address) {
  for (const MappedRegion& region : mapped_regions) {
    if (reinterpret_cast<std::uintptr_t>(address) -
            reinterpret_cast<std::uintptr_t>(region.bytes.load()) <
        region.size)
      return region.name;
  }
  return nullptr;
}

MappedWindow::MappedWindow(const InputFile& file) : file_(file) {
  if (!mapping_is_allowed || !maps_cheaply(file)) return;
  for (MappedRegion& region : mapped_regions) {
    if (const char* none = nullptr;
        region.name.compare_exchange_strong(none, file.name().c_str())) {
      region_ = &region;
      return;
    }
  }
}

MappedWindow::~MappedWindow() {
  if (region_ == nullptr) return;
  unmap();
  region_->name = nullptr;
}

void MappedWindow::unmap() {
  if (const std::size_t size = region_->size.exchange(0); size > 0) ::munmap(region_->bytes, size);
}

const std::byte* MappedWindow::view(std::uint64_t offset, std::size_t count) {
  if (region_ == nullptr || offset > file_.size() || count > file_.size() - offset) return nullptr;
  if (offset < start_ || offset + count > start_ + region_->size) {
    unmap();
    start_ = offset - offset % kHugePage;
    const std::size_t size = std::min(file_.size(), offset + count + kWindowBytes) - start_;
    void* bytes = map_range(file_, start_, size, MAP_SHARED);
    if (bytes == nullptr) return nullptr;
    region_->bytes = static_cast<std::byte*>(bytes);
    region_->size = size;
  }
  return region_->bytes + (offset - start_);
}

}  // namespace repdiff
