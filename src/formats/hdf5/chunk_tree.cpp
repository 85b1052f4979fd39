#include "formats/hdf5/chunk_tree.h"

#include <algorithm>
#include <span>

namespace repdiff::hdf5 {
namespace {

constexpr std::size_t kNodePrefix = 24;

// An entry is a size, a mask of filters, an origin that ends with a zero, and an address.
std::size_t entry_size(std::size_t rank) { return 24 + 8 * rank; }

std::span<const std::uint64_t> nth(const Shape& origins, std::size_t rank, std::size_t n) {
  return std::span(origins).subspan(n * rank, rank);
}

}  // namespace

std::optional<std::uint64_t> chunk_tree_root(const ObjectHeader& header, const Shape& chunk) {
  // The rank, the address and the chunk's shape, with the bytes of an element as one more axis.
  const std::string_view layout = header.layout(ObjectHeader::LayoutClass::chunked);
  if (layout.size() < 9 + 4 * chunk.size() || number_at(layout, 0, 1) != chunk.size() + 1)
    return std::nullopt;
  for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
    if (number_at(layout, 9 + 4 * axis, 4) != chunk[axis]) return std::nullopt;
  }
  return number_at(layout, 1);
}

bool ChunkTree::read(std::uint64_t address, Node& node) const {
  node = {};
  const std::string prefix = file_.read_some(address, kNodePrefix);
  if (prefix.size() != kNodePrefix || !prefix.starts_with("TREE\1")) return false;
  node.level = static_cast<int>(number_at(prefix, 5, 1));
  const std::size_t count = number_at(prefix, 6, 2);
  const std::size_t size = entry_size(rank_);
  const std::string entries = file_.read_some(address + kNodePrefix, count * size);
  if (entries.size() != count * size) return false;
  node.children.reserve(count);
  node.origins.reserve(count * rank_);
  for (std::size_t n = 0; n < count; ++n) {
    const std::string_view entry = std::string_view(entries).substr(n * size, size);
    for (std::size_t axis = 0; axis < rank_; ++axis)
      node.origins.push_back(number_at(entry, 8 + 8 * axis));
    if (n > 0 && !std::ranges::lexicographical_compare(nth(node.origins, rank_, n - 1),
                                                       nth(node.origins, rank_, n))) {
      return false;
    }
    if (node.level == 0 && number_at(entry, size - 16) != 0) return false;
    node.children.push_back({number_at(entry, size - 8), number_at(entry, 0, 4),
                             static_cast<std::uint32_t>(number_at(entry, 4, 4))});
  }
  node.address = address;
  return true;
}

bool ChunkTree::count_below(const Node& node, std::uint64_t& room, std::uint64_t& chunks) const {
  // Without this budget, nodes that share children could make the walk endless.
  const std::uint64_t bytes = kNodePrefix + node.children.size() * entry_size(rank_);
  if (bytes > room) return false;
  room -= bytes;
  if (node.level == 0) {
    chunks += node.children.size();
    return true;
  }
  return std::ranges::all_of(node.children, [&](const Location& location) {
    Node child;
    return read(location.address, child) && child.level == node.level - 1 &&
           count_below(child, room, chunks);
  });
}

std::optional<std::uint64_t> ChunkTree::count() const {
  Node root;
  std::uint64_t room = file_.size();
  std::uint64_t chunks = 0;
  if (!read(root_, root) || !count_below(root, room, chunks)) return std::nullopt;
  return chunks;
}

std::optional<ChunkTree::Location> ChunkTree::find(const Shape& origin) {
  std::uint64_t address = root_;
  for (std::size_t depth = 0;; ++depth) {
    if (depth == path_.size()) path_.emplace_back();
    Node& node = path_[depth];
    if (node.address != address && !read(address, node)) return std::nullopt;
    if (depth > 0 && node.level != path_[depth - 1].level - 1) return std::nullopt;
    const auto origin_of = [&](const Location& location) {
      return nth(node.origins, rank_, &location - node.children.data());
    };
    const auto after =
        std::ranges::upper_bound(node.children, std::span<const std::uint64_t>(origin),
                                 std::ranges::lexicographical_compare, origin_of);
    if (after == node.children.begin()) return std::nullopt;
    const Location& child = after[-1];
    if (node.level > 0) {
      address = child.address;
      continue;
    }
    const bool is_sound = child.size > 0 && child.address < file_.size() &&
                          child.size <= file_.size() - child.address;
    if (!is_sound || !std::ranges::equal(origin_of(child), origin)) return std::nullopt;
    return child;
  }
}

}  // namespace repdiff::hdf5
