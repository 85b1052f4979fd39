#include "formats/netcdf/classic.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/io/memory_variable.h"
#include "formats/io/stored_array.h"
#include "formats/netcdf/classic_header.h"
#include "model/text.h"

namespace repdiff::netcdf {
namespace {

hdf5::Attribute attribute_of(const ClassicAttribute& stored) {
  // As in NetCDF-4, where text attributes are NUL-terminated strings.
  if (stored.type.is_character)
    return {stored.name, stored.bytes.substr(0, stored.bytes.find('\0'))};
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

bool is_all_zero(const InputFile& file, std::uint64_t from, std::uint64_t to) {
  constexpr std::uint64_t kStep = 1 << 16;
  for (; from < to; from += kStep) {
    if (file.read_some(from, std::min(kStep, to - from)).find_first_not_of('\0') !=
        std::string::npos)
      return false;
  }
  return true;
}

}  // namespace

std::vector<hdf5::Object> read_classic(const std::shared_ptr<const InputFile>& file) {
  const ClassicHeader header = parse_classic_header(
      [&](std::uint64_t offset, std::size_t count) { return file->read_some(offset, count); },
      file->size());

  std::vector<hdf5::Object> objects(1);
  objects[0].attributes = attributes_of(header.attributes);
  if (const std::uint64_t end = file->size() - header.uncounted_bytes;
      !is_all_zero(*file, end, file->size())) {
    objects[0].note =
        fmt::format("{} follow the records that its header counts; was the file closed?",
                    count_text(header.uncounted_bytes, "byte"));
    // They may be results, so they must not pass unread. As bytes, no limit applies to them.
    hdf5::Object& rest = objects.emplace_back();
    rest.path = "(uncounted records)";
    rest.variables = {variable_in(file, rest.path, {Element(), {header.uncounted_bytes}, end})};
  }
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
  return objects;
}

}  // namespace repdiff::netcdf
