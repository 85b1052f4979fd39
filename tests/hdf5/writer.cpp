#include "hdf5/writer.h"

#include "formats/hdf5/hdf5.h"
#include "formats/hdf5/metadata.h"

namespace repdiff::test {

Id create_file(const std::string& path, FileOptions options) {
  const Id creation = own(H5Pcreate(H5P_FILE_CREATE));
  const Id access = own(H5Pcreate(H5P_FILE_ACCESS));
  ok(H5Pset_userblock(creation, options.user_block));
  ok(H5Pset_libver_bounds(access, options.latest_format ? H5F_LIBVER_LATEST : H5F_LIBVER_EARLIEST,
                          H5F_LIBVER_LATEST));
  return own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));
}

Id create_group(hid_t parent, const std::string& name) {
  return own(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

Id space(const Sizes& shape, const Sizes& most) {
  return own(H5Screate_simple(static_cast<int>(shape.size()), shape.data(),
                              most.empty() ? nullptr : most.data()));
}

Id chunked(const Sizes& chunk) {
  Id properties = own(H5Pcreate(H5P_DATASET_CREATE));
  ok(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
  return properties;
}

Id string_type(std::size_t size, H5T_str_t padding) {
  Id type = own(H5Tcopy(H5T_C_S1));
  ok(H5Tset_size(type, size));
  ok(H5Tset_strpad(type, padding));
  return type;
}

Id compound(std::size_t size, const std::vector<Member>& members) {
  Id type = own(H5Tcreate(H5T_COMPOUND, size));
  for (const Member& member : members) ok(H5Tinsert(type, member.name, member.offset, member.type));
  return type;
}

Id add_dataset(hid_t parent, const std::string& name, hid_t type, const Sizes& shape,
               const void* values, hid_t properties) {
  Id dataset = own(
      H5Dcreate2(parent, name.c_str(), type, space(shape), H5P_DEFAULT, properties, H5P_DEFAULT));
  if (values != nullptr) ok(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  return dataset;
}

void add_attribute(hid_t object, const std::string& name, hid_t type, const Sizes& shape,
                   const void* values) {
  ok(H5Awrite(own(H5Acreate2(object, name.c_str(), type, space(shape), H5P_DEFAULT, H5P_DEFAULT)),
              type, values));
}

void add_text_attribute(hid_t object, const std::string& name, const std::string& text) {
  add_attribute(object, name, string_type(text.size() + 1), {}, text.c_str());
}

void write_box(hid_t dataset, const Sizes& start, const Sizes& count,
               const std::vector<double>& values) {
  const Id in_file = own(H5Dget_space(dataset));
  ok(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  ok(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, space(count), in_file, H5P_DEFAULT, values.data()));
}

Dataset read_back(const std::string& path) {
  const auto file = std::make_shared<InputFile>(path);
  return hdf5::assemble("HDF5", walk_hdf5(file).objects, file->size());
}

std::vector<double> library_values(const std::string& path, const std::string& name) {
  const Id file = own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  const Id dataset = own(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  std::vector<double> values(
      static_cast<std::size_t>(H5Sget_simple_extent_npoints(own(H5Dget_space(dataset)))));
  ok(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

std::vector<std::string> names_in(const Dataset& dataset) {
  std::vector<std::string> names;
  names.reserve(dataset.variables.size());
  for (const Variable& variable : dataset.variables) names.push_back(variable.name);
  return names;
}

std::string meaning_text(const Variable& variable) {
  std::string text;
  if (!variable.required_attributes) return text;
  for (const Property& property : *variable.required_attributes) {
    text += (text.empty() ? "" : "; ") + property.name + "=" + property.text;
  }
  return text;
}

}  // namespace repdiff::test
