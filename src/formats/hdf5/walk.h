// Finds every object of an HDF5 file, under each of its names.
#pragma once

#include <memory>
#include <vector>

#include "formats/hdf5/object.h"
#include "formats/io/input_file.h"

namespace repdiff::hdf5 {

struct Tree {
  // Depth first and by name, starting with the root.
  std::vector<Object> objects;
  // Some group contains itself, or has too many names to be listed under each.
  bool has_link_loop = false;
  // The root remembers the order in which its links were made.
  bool tracks_order = false;
  // The part of the file that is HDF5.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

Tree walk(const std::shared_ptr<const InputFile>& input);

}  // namespace repdiff::hdf5
