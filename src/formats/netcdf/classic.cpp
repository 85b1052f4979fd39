#include "formats/netcdf/classic.h"

#include <algorithm>

#include "formats/io/memory_variable.h"
#include "formats/netcdf/classic_header.h"

namespace repdiff::netcdf {
namespace {

hdf5::Attribute attribute_of(const ClassicAttribute& stored) {
  if (stored.type.is_character)
    return {.name = stored.name, .text = "", .characters = stored.bytes};
  const DType type = stored.type.dtype;
  const std::span<const std::byte> big_endian = std::as_bytes(std::span(stored.bytes));
  std::vector<std::byte> bytes(big_endian.size());
  for (std::size_t at = 0; at < bytes.size(); at += size_of(type))
    std::ranges::reverse_copy(big_endian.subspan(at, size_of(type)), &bytes[at]);
  const Shape shape = hdf5::attribute_shape({bytes.size() / size_of(type)});
  return {stored.name, std::nullopt, {numbers_in_memory("", type, shape, std::move(bytes))}};
}

std::vector<hdf5::Attribute> attributes_of(const std::vector<ClassicAttribute>& stored) {
  std::vector<hdf5::Attribute> attributes(stored.size());
  std::ranges::transform(stored, attributes.begin(), attribute_of);
  return attributes;
}

}  // namespace

hdf5::Tree read_classic(const std::shared_ptr<const InputFile>& file) {
  const ClassicHeader header = parse_classic_header(
      [&](std::uint64_t offset, std::size_t count) { return file->read_some(offset, count); },
      file->size());
  hdf5::Tree tree{.objects = std::vector<hdf5::Object>(1), .end = header.end};
  std::vector<hdf5::Object>& objects = tree.objects;
  objects[0].attributes = attributes_of(header.attributes);
  for (const auto& [name, length] : header.unused_dimensions)
    objects[0].attributes.push_back(hdf5::unused_dimension(name, length));
  for (const ClassicVariable& declared : header.variables) {
    hdf5::Object& object = objects.emplace_back();
    object.path = declared.name;
    object.attributes = attributes_of(declared.attributes);
    object.holds_characters = declared.type.is_character;
    Variable& variable = object.variables.emplace_back();
    variable.name = declared.name;
    variable.shape = declared.shape;
    variable.dimensions = declared.dimensions;
    variable.dtype = variable.encoding.type = declared.type.dtype;
    variable.encoding.big_endian = size_of(variable.dtype) > 1;
    variable.open = [file, layout = declared.layout] { return open_flat(file, layout); };
  }
  return tree;
}

}  // namespace repdiff::netcdf
