// HDF5 takes longer to open a small dataset than repdiff takes to compare it. If two object headers
// differ only in the address of their contiguous data, HDF5's answers for one serve for the other.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/hdf5/storage.h"

namespace repdiff::hdf5 {

class HeaderCache {
 public:
  struct Entry {
    Storage storage;
    std::vector<Attribute> attributes;
  };

  // The dataset at `address`, if it is like one that was remembered.
  std::optional<Entry> find(const File& file, haddr_t address);

  // Takes what the library says of the dataset that find() last missed.
  void remember(const Storage& storage, const std::vector<Attribute>& attributes);

 private:
  // A file, and all of a header but the address of the data.
  using Key = std::pair<const File*, std::string>;

  struct Miss {
    Key key;
    haddr_t address;
    std::uint64_t offset;
  };

  std::map<Key, Entry> known_;
  std::optional<Miss> miss_;
};

}  // namespace repdiff::hdf5
