// An open HDF5 file. All of it needs the LibraryLock.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "formats/hdf5/library.h"
#include "formats/io/input_file.h"

namespace repdiff::hdf5 {

class File {
 public:
  explicit File(std::shared_ptr<const InputFile> input, bool is_referenced = false);

  hid_t id() const { return id_; }
  const std::shared_ptr<const InputFile>& input() const { return input_; }
  // Whether it was reached through another file.
  bool is_referenced() const { return is_referenced_; }
  bool has_user_block() const { return user_block_ > 0; }
  std::uint64_t user_block() const { return user_block_; }
  // Whether its headers may be read without the library.
  bool is_plain() const { return is_plain_; }
  std::size_t address_size() const { return address_size_; }

  // The first path, in name order, of the object that a reference points to.
  const std::string& path_at(haddr_t address) const;

 private:
  std::shared_ptr<const InputFile> input_;
  Id id_;
  bool is_referenced_;
  hsize_t user_block_ = 0;
  bool is_plain_ = false;
  std::size_t address_size_ = 0;
  // Filled on first use: the library would search the whole file for each reference.
  mutable std::unordered_map<haddr_t, std::string> paths_;
};

// Where the file that the one at `referrer` calls `name` is, if it exists. Unlike the library, this
// does not go on to the working directory, where both inputs would find the same file.
std::optional<std::string> locate(const std::string& referrer, const std::string& name);

// Properties for opening objects, under which external links lead only to what locate() finds.
// Each one that is met sets `met_external_link`, if that is given.
Id link_access(bool* met_external_link = nullptr);

// The path of the file that holds an open object.
std::string file_name_of(hid_t object);

// Opens a file that another one refers to. Errors name it.
std::shared_ptr<const File> open_referenced_file(const std::string& path);

}  // namespace repdiff::hdf5
