#include "formats/netcdf/classic.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/netcdf/classic_header.h"
#include "formats/netcdf/library.h"

namespace repdiff::netcdf {
namespace {

bool agree(const Declaration& declared, const ClassicVariable& found) {
  return declared.shape == found.shape &&
         size_of(Library::stored_type(declared)) == found.layout.element_size;
}

}  // namespace

std::vector<hdf5::Object> read_classic(const std::shared_ptr<const InputFile>& file) {
  // This comes first, because NetCDF-C allocates whatever a header declares.
  const ClassicHeader header = parse_classic_header(
      [&](std::uint64_t offset, std::size_t count) { return file->read_some(offset, count); },
      file->size());
  Library library(*file);
  const std::vector<Declaration> declarations = library.variables();
  if (!std::equal(declarations.begin(), declarations.end(), header.variables.begin(),
                  header.variables.end(), agree)) {
    throw Error("the NetCDF header is damaged: it can be read in two ways");
  }

  std::vector<hdf5::Object> objects(1);
  objects[0].attributes = library.global_attributes();
  if (header.uncounted_records > 0) {
    objects[0].note = fmt::format(
        "there is room for {} more records than the header counts; was the file closed?",
        header.uncounted_records);
  }
  for (const Declaration& declared : declarations) {
    hdf5::Object& object = objects.emplace_back();
    object.path = declared.name;
    object.attributes = Library::attributes(declared);
    object.holds_characters = Library::holds_characters(declared);
    Variable& variable = object.variables.emplace_back();
    variable.name = declared.name;
    variable.shape = declared.shape;
    variable.dimensions = declared.dimensions;
    variable.dtype = variable.encoding.type = Library::stored_type(declared);
    variable.encoding.big_endian = size_of(variable.dtype) > 1;
    const FlatLayout& layout = header.variables.at(static_cast<std::size_t>(declared.id)).layout;
    variable.open = [file, layout] { return open_flat(file, layout); };
  }
  return objects;
}

}  // namespace repdiff::netcdf
