// Writes HDF5 files for tests. They run on one thread, and so do without the LibraryLock.
#pragma once

#include <string>
#include <vector>

#include "dataset/dataset.h"
#include "formats/hdf5/library.h"

namespace repdiff::test {

using hdf5::Id;
using hdf5::Sizes;

// These throw if the library's call failed.
inline Id own(hid_t id) { return {id, "write a test file"}; }
inline void ok(herr_t status) { hdf5::check(status, "write a test file"); }

struct FileOptions {
  hsize_t user_block = 0;
  bool latest_format = false;
};

Id create_file(const std::string& path, FileOptions options = {});
Id create_group(hid_t parent, const std::string& name);

// A scalar if `shape` is empty.
Id space(const Sizes& shape, const Sizes& most = {});
Id chunked(const Sizes& chunk);
Id string_type(std::size_t size, H5T_str_t padding = H5T_STR_NULLTERM);

struct Member {
  const char* name;
  std::size_t offset;
  hid_t type;
};
Id compound(std::size_t size, const std::vector<Member>& members);

// `values` are of `type`; without them, nothing is written.
Id add_dataset(hid_t parent, const std::string& name, hid_t type, const Sizes& shape,
               const void* values, hid_t properties = H5P_DEFAULT);
void add_attribute(hid_t object, const std::string& name, hid_t type, const Sizes& shape,
                   const void* values);
void add_text_attribute(hid_t object, const std::string& name, const std::string& text);

// Writes `values` to a box of a dataset.
void write_box(hid_t dataset, const Sizes& start, const Sizes& count,
               const std::vector<double>& values);

Dataset read_back(const std::string& path);
// A whole dataset as H5Dread converts it.
std::vector<double> library_values(const std::string& path, const std::string& name);

std::vector<std::string> names_in(const Dataset& dataset);
// "name=text; name=text".
std::string meaning_text(const Variable& variable);

}  // namespace repdiff::test
