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

class NpzReader {
 public:
  NpzReader(const std::shared_ptr<const InputFile>& file, const std::optional<Element>& given)
      : file_(file), archive_(std::make_shared<numpy::Archive>(file)), given_(given) {}

  std::vector<Variable> variables_of(const Member& member) const {
    try {
      if (!member.error.empty()) throw Error(member.error);
      return holds_array(member) ? from_array(member) : from_bytes(member);
    } catch (const Error& error) {
      std::vector<Variable> failed(1);
      failed[0].name = array_name(member.name);
      failed[0].error = error.what();
      return failed;
    }
  }

 private:
  bool holds_array(const Member& member) const {
    if (member.name.ends_with(kExtension)) return true;
    std::string start(std::min<std::uint64_t>(member.size, numpy::kMagic.size()), '\0');
    archive_->start_of(member)(0, std::as_writable_bytes(std::span(start)));
    return start == numpy::kMagic;
  }

  std::vector<Variable> from_array(const Member& member) const {
    const numpy::Array array(archive_->start_of(member), member.size, given_);
    const OpenBytes bytes = archive_->bytes_of(member, array.is_sequential() && !array.is_empty());
    if (array.is_empty()) {
      // Nothing else would check it.
      std::array<std::byte, 1> first{};
      bytes()(0, first);
    }
    return with_storage(array.variables(array_name(member.name), bytes), member,
                        array.is_sequential());
  }

  std::vector<Variable> from_bytes(const Member& member) const {
    return with_storage({variable_for(array_name(member.name), {Element{}, {member.size}},
                                      archive_->bytes_of(member, true))},
                        member, true);
  }

  std::vector<Variable> with_storage(std::vector<Variable> variables, const Member& member,
                                     bool is_sequential) const {
    if (!member.deflated) return variables;
    for (std::size_t field = 0; field < variables.size(); ++field) {
      Variable& variable = variables[field];
      set_storage(variable,
                  fmt::format("npz field {}, {} bytes deflated to {}, CRC {}", field, member.size,
                              member.stored_size, member.crc),
                  file_, member.offset, member.stored_size);
      const std::uint64_t count = element_count(variable.shape);
      if (!is_sequential || count == 0) continue;
      variable.grain = variable.shape;
      variable.is_stream = true;
      constexpr double kNanosecondsPerByte = 2;
      variable.decode_cost =
          kNanosecondsPerByte * static_cast<double>(member.size) / static_cast<double>(count);
    }
    return variables;
  }

  std::shared_ptr<const InputFile> file_;
  std::shared_ptr<numpy::Archive> archive_;
  std::optional<Element> given_;
};

}  // namespace

bool is_npy(const InputFile& file) {
  return file.read_some(0, numpy::kMagic.size()) == numpy::kMagic;
}

// Other archives, such as spreadsheets, are of no known format.
bool is_npz(const InputFile& file) {
  return numpy::first_member_name(file).ends_with(kExtension) ||
         (lower_case(file.name()).ends_with(".npz") && file.read_some(0, 2) == "PK");
}

Contents read_npy(const std::shared_ptr<const InputFile>& file,
                  const std::optional<Element>& given) {
  Contents contents;
  contents.format = "npy";
  contents.variables =
      numpy::Array(reader_of(file), file->size(), given).variables("data", bytes_of(file));
  require_unique_names(contents.variables);
  // A bare array's units would go uncompared.
  const Variable& first = contents.variables.front();
  contents.bare = first.owner.empty() && !first.meaning;
  return contents;
}

Contents read_npz(const std::shared_ptr<const InputFile>& file,
                  const std::optional<Element>& given) {
  Contents contents;
  contents.format = "npz";
  const NpzReader reader(file, given);
  for (const Member& member : numpy::zip_members(*file)) {
    const bool is_folder = member.name.ends_with('/') && member.size == 0;
    if (!is_folder)
      std::ranges::move(reader.variables_of(member), std::back_inserter(contents.variables));
  }
  require_unique_names(contents.variables);
  return contents;
}

}  // namespace repdiff
