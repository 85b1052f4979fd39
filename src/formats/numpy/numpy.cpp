#include "formats/numpy/numpy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "formats/numpy/array.h"
#include "formats/numpy/member_bytes.h"
#include "model/text.h"

namespace repdiff {
namespace {

using numpy::Member;
constexpr std::string_view kExtension = ".npy";

std::string array_name(std::string name) {
  if (name.ends_with(kExtension)) name.resize(name.size() - kExtension.size());
  return name.erase(0, name.find_first_not_of('/'));
}

bool holds_array(const numpy::Archive& archive, const Member& member) {
  if (member.name.ends_with(kExtension)) return true;
  std::string start(std::min<std::uint64_t>(member.size, numpy::kMagic.size()), '\0');
  archive.start_of(member)(0, std::as_writable_bytes(std::span(start)));
  return start == numpy::kMagic;
}

std::vector<Variable> with_storage(std::vector<Variable> variables, const numpy::Archive& archive,
                                   const Member& member, bool is_sequential) {
  if (!member.deflated) return variables;
  for (std::size_t field = 0; field < variables.size(); ++field) {
    Variable& variable = variables[field];
    set_storage(variable,
                fmt::format("npz field {}, {} bytes deflated to {}, CRC {}", field, member.size,
                            member.stored_size, member.crc),
                archive.file(), member.offset, member.stored_size);
    const std::uint64_t count = element_count(variable.shape);
    if (!is_sequential || count == 0) continue;
    variable.chunk_shape = variable.shape;
    variable.is_stream = true;
    constexpr double kNanosecondsPerByte = 2;
    variable.decode_cost =
        kNanosecondsPerByte * static_cast<double>(member.size) / static_cast<double>(count);
  }
  return variables;
}

std::vector<Variable> variables_of(numpy::Archive& archive, const Member& member,
                                   const std::optional<Element>& given) {
  if (!member.error.empty()) throw Error(member.error);
  const std::string name = array_name(member.name);
  if (!holds_array(archive, member)) {
    const OpenBytes bytes = archive.bytes_of(member, true);
    return with_storage({variable_for(name, {Element{}, {member.size}}, bytes)}, archive, member,
                        true);
  }
  const numpy::Array array(archive.start_of(member), member.size, given);
  const OpenBytes bytes = archive.bytes_of(member, array.is_sequential() && !array.is_empty());
  if (array.is_empty()) {
    // Nothing else would verify the member's checksum.
    std::array<std::byte, 1> first{};
    bytes()(0, first);
  }
  return with_storage(array.variables(name, bytes), archive, member, array.is_sequential());
}

}  // namespace

bool is_npy(const InputFile& file) {
  return file.read_some(0, numpy::kMagic.size()) == numpy::kMagic;
}

// Other archives, such as spreadsheets, are of no known format.
bool is_npz(const InputFile& file) {
  return numpy::first_member_name(file).ends_with(kExtension) ||
         (lower_case(file.name()).ends_with(".npz") && file.read_some(0, 2) == "PK");
}

Dataset read_npy(const std::shared_ptr<const InputFile>& file,
                 const std::optional<Element>& given) {
  Dataset dataset;
  dataset.format = "npy";
  dataset.variables =
      numpy::Array(reader_of(file), file->size(), given).variables("data", bytes_of(file));
  require_unique_names(dataset.variables);
  // An unnamed array's units would go uncompared.
  const Variable& first = dataset.variables.front();
  dataset.is_unnamed = first.owner.empty() && !first.required_attributes;
  return dataset;
}

Dataset read_npz(const std::shared_ptr<const InputFile>& file,
                 const std::optional<Element>& given) {
  Dataset dataset;
  dataset.format = "npz";
  const auto archive = std::make_shared<numpy::Archive>(file);
  for (const Member& member : numpy::zip_members(*file)) {
    const bool is_folder = member.name.ends_with('/') && member.size == 0;
    if (is_folder) continue;
    try {
      std::ranges::move(variables_of(*archive, member, given),
                        std::back_inserter(dataset.variables));
    } catch (const Error& error) {
      dataset.variables.emplace_back().name = array_name(member.name);
      dataset.variables.back().error = error.what();
    }
  }
  require_unique_names(dataset.variables);
  dataset.keep_order = true;
  dataset.ordered = dataset.variables.size();
  return dataset;
}

}  // namespace repdiff
