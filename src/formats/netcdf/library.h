// What NetCDF-C says about a file's structure.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/hdf5/library.h"
#include "formats/hdf5/object.h"
#include "formats/io/input_file.h"

namespace repdiff::netcdf {

struct Declaration {
  // The path of its group.
  std::string group;
  std::string name;
  int group_id = 0;
  int id = 0;
  int type = 0;
  Shape shape;
  std::vector<std::string> dimensions;
};

// Holds the LibraryLock for as long as it lives. Failures throw Error.
class Library {
 public:
  explicit Library(const InputFile& file);
  ~Library();
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  // Of all groups; within each, in the order of their identifiers.
  std::vector<Declaration> variables();

  // These serve the types of classic files.
  std::vector<hdf5::Attribute> global_attributes() const;
  static std::vector<hdf5::Attribute> attributes(const Declaration& variable);
  static bool holds_characters(const Declaration& variable);
  static DType stored_type(const Declaration& variable);

 private:
  struct Dimension {
    std::string name;
    std::uint64_t length;
  };

  void add_variables(int group_id, const std::string& path, std::vector<Declaration>& all);
  const Dimension& dimension(int group_id, int id);

  hdf5::LibraryLock lock_;
  const InputFile& file_;
  int id_ = -1;
  // The length of an unlimited dimension takes a visit to every variable.
  std::map<int, Dimension> dimensions_;
};

}  // namespace repdiff::netcdf
