#include "formats/netcdf/netcdf.h"

#include "formats/hdf5/hdf5.h"
#include "formats/hdf5/metadata.h"
#include "formats/netcdf/classic.h"
#include "formats/netcdf/classic_header.h"
#include "formats/netcdf/conventions.h"
#include "formats/netcdf/netcdf4.h"

namespace repdiff {
namespace {

bool is_classic(const InputFile& file) {
  return netcdf::has_classic_signature(file.read_some(0, 4));
}

}  // namespace

bool is_netcdf(const InputFile& file) { return is_classic(file) || is_hdf5(file); }

Contents read_netcdf(const std::shared_ptr<const InputFile>& file) {
  std::vector<hdf5::Object> objects;
  if (is_classic(*file)) {
    objects = netcdf::read_classic(file);
  } else {
    hdf5::Tree tree = walk_hdf5(file);
    if (!netcdf::is_netcdf4(tree))
      return hdf5::assemble("HDF5", std::move(tree.objects), file->size());
    objects = netcdf::read_netcdf4(*file, std::move(tree));
  }
  for (hdf5::Object& object : objects) netcdf::apply_conventions(object);
  return hdf5::assemble("NetCDF", std::move(objects), file->size());
}

}  // namespace repdiff
