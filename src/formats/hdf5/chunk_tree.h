// Finds chunks in a version 1 B-tree, the index that h5py and NetCDF-C write by default, without
// the HDF5 library and so without its lock.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/hdf5/object_header.h"
#include "model/box.h"

namespace repdiff::hdf5 {

// The address of a dataset's tree, if it has one for chunks of this shape.
std::optional<std::uint64_t> chunk_tree_root(const ObjectHeader& header, const Shape& chunk);

// For one thread. It keeps only the nodes on the way to the last chunk.
class ChunkTree {
 public:
  struct Location {
    std::uint64_t address;
    std::uint64_t size;
    std::uint32_t skipped_filters;
  };

  ChunkTree(const InputFile& file, std::uint64_t root, std::size_t rank)
      : file_(file), root_(root), rank_(rank) {}

  // Where in the file the chunk that starts at `origin` is. Nothing if it is absent, or if a node
  // on the way to it is damaged.
  std::optional<Location> find(const Shape& origin);

  // How many chunks there are. Nothing if any node is damaged.
  std::optional<std::uint64_t> count() const;

 private:
  struct Node {
    std::optional<std::uint64_t> address;
    int level = 0;
    std::vector<Location> children;
    // Each child's least origin, end to end.
    Shape origins;
  };

  bool read(std::uint64_t address, Node& node) const;
  bool count_below(const Node& node, std::uint64_t& room, std::uint64_t& chunks) const;

  const InputFile& file_;
  std::uint64_t root_;
  std::size_t rank_;
  std::vector<Node> path_;
};

}  // namespace repdiff::hdf5
