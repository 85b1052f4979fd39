#include "formats/hdf5/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>
#include <system_error>

#include "formats/hdf5/limits.h"

namespace repdiff::hdf5 {
namespace {

constexpr std::string_view kListingSources = "read the list of sources";

// The axis along which a selection goes on without end.
struct EndlessAxis {
  std::size_t axis;
  hsize_t start, stride, block;

  // How many blocks begin inside `shape`, and how many indices they cover there.
  std::uint64_t blocks_in(const Shape& shape) const {
    if (shape.at(axis) <= start) return 0;
    return block == H5S_UNLIMITED ? 1 : (shape[axis] - start - 1) / stride + 1;
  }
  std::uint64_t indices_in(const Shape& shape) const {
    const std::uint64_t blocks = blocks_in(shape);
    if (blocks == 0) return 0;
    return (blocks - 1) * block +
           std::min<std::uint64_t>(block, shape[axis] - start - (blocks - 1) * stride);
  }
};

std::optional<EndlessAxis> endless_axis(hid_t selection) {
  if (H5Sget_select_type(selection) != H5S_SEL_HYPERSLABS ||
      H5Sis_regular_hyperslab(selection) <= 0) {
    return std::nullopt;
  }
  std::array<hsize_t, H5S_MAX_RANK> start{}, stride{}, count{}, block{};
  check(
      H5Sget_regular_hyperslab(selection, start.data(), stride.data(), count.data(), block.data()),
      kListingSources);
  for (std::size_t axis = 0; axis < count.size(); ++axis) {
    if (count[axis] == H5S_UNLIMITED || block[axis] == H5S_UNLIMITED) {
      return EndlessAxis{axis, start[axis], std::max<hsize_t>(stride[axis], 1), block[axis]};
    }
  }
  return std::nullopt;
}

// In the names of sources, %b stands for the number of a block and %% for a percent sign.
std::string expand(std::string_view pattern, std::uint64_t block) {
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%' || i + 1 == pattern.size()) {
      name += pattern[i];
    } else {
      name += pattern[++i] == 'b' ? std::to_string(block) : "%";
    }
  }
  return name;
}

// Whether a source of `shape` has all that is taken from it, to fill `to` in a dataset of `whole`.
bool covers(const Shape& shape, hid_t from, hid_t to, const Shape& whole) {
  const auto endless_to = endless_axis(to);
  if (H5Sget_select_type(from) == H5S_SEL_NONE) return true;
  if (H5Sget_select_type(from) == H5S_SEL_ALL) {
    // For one block of an endless selection, the library compares the counts itself.
    return endless_to ||
           element_count(shape) == static_cast<std::uint64_t>(H5Sget_select_npoints(to));
  }
  if (shape_of(from).size() != shape.size()) return false;
  const auto endless_from = endless_axis(from);
  std::array<hsize_t, H5S_MAX_RANK> first{}, last{};
  check(H5Sget_select_bounds(from, first.data(), last.data()), kListingSources);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (last[axis] >= shape[axis] && !(endless_from && endless_from->axis == axis)) return false;
  }
  return !endless_from || !endless_to ||
         endless_from->indices_in(shape) >= endless_to->indices_in(whole);
}

class SourceChecker {
 public:
  explicit SourceChecker(const DatasetVisitor& visit_chunked) : visit_chunked_(visit_chunked) {}

  void check_dataset(const std::shared_ptr<const File>& file, hid_t dataset, int depth) {
    if (depth > kMaxVirtualNesting)
      throw Error("virtual datasets form a loop, or nest more than 16 deep");
    const Id properties(H5Dget_create_plist(dataset), kListingSources);
    if (H5Pget_layout(properties) == H5D_VIRTUAL) {
      std::size_t count = 0;
      check(H5Pget_virtual_count(properties, &count), kListingSources);
      const Shape whole = shape_of(Id(H5Dget_space(dataset), kListingSources));
      for (std::size_t i = 0; i < count; ++i) check_mapping(file, properties, i, whole, depth);
    } else if (H5Pget_external_count(properties) > 0) {
      check_external_files(*file, dataset, properties);
    } else if (visit_chunked_ && H5Pget_layout(properties) == H5D_CHUNKED) {
      visit_chunked_(file, dataset);
    }
  }

  const std::map<std::string, std::uint64_t>& sizes() const { return sizes_; }

 private:
  void check_external_files(const File& file, hid_t dataset, hid_t properties) {
    const std::size_t size = H5Tget_size(Id(H5Dget_type(dataset), kListingSources));
    std::uint64_t needed = 0;
    if (__builtin_mul_overflow(element_count(shape_of(Id(H5Dget_space(dataset), kListingSources))),
                               size, &needed)) {
      throw Error("it declares more than 2^64 bytes");
    }
    const auto folder = std::filesystem::path(file.input()->path()).parent_path();
    for (unsigned i = 0; needed > 0; ++i) {
      std::array<char, 4096> name{};
      off_t offset = 0;
      hsize_t reserved = 0;
      check(H5Pget_external(properties, i, name.size() - 1, name.data(), &offset, &reserved),
            kListingSources);
      const std::string path = folder / name.data();
      std::error_code error;
      const std::uint64_t present = std::filesystem::file_size(path, error);
      if (error) throw Error(fmt::format("its data is in {}: {}", path, error.message()));
      const std::uint64_t taken = std::min<std::uint64_t>(reserved, needed);
      if (taken > present || static_cast<std::uint64_t>(offset) > present - taken) {
        throw Error(fmt::format("its data is in {}, which is too short", path));
      }
      sizes_[std::filesystem::canonical(path)] = present;
      needed -= taken;
    }
  }

  void check_mapping(const std::shared_ptr<const File>& file, hid_t properties, std::size_t index,
                     const Shape& whole, int depth) {
    const std::string file_pattern = fetch_name([&](char* name, std::size_t size) {
      return H5Pget_virtual_filename(properties, index, name, size);
    });
    const std::string dataset_pattern = fetch_name([&](char* name, std::size_t size) {
      return H5Pget_virtual_dsetname(properties, index, name, size);
    });
    const Id to(H5Pget_virtual_vspace(properties, index), kListingSources);
    const Id from(H5Pget_virtual_srcspace(properties, index), kListingSources);
    // An endless selection that is filled from finite ones has a numbered source for each block.
    const auto endless = endless_axis(to);
    const std::uint64_t blocks = endless && !endless_axis(from) ? endless->blocks_in(whole) : 1;

    for (std::uint64_t block = 0; block < std::max<std::uint64_t>(blocks, 1); ++block) {
      const std::string file_name = expand(file_pattern, block);
      const std::string name = expand(dataset_pattern, block);
      const auto source_file = file_name == "." ? file : open_source_file(*file, file_name);
      const std::string& path = source_file->input()->path();
      sizes_[path] = source_file->input()->size();
      const Id source(H5Dopen2(source_file->id(), name.c_str(), access_),
                      fmt::format("open its source {} in {}", name, path));
      if (!checked_.contains({path, name}))
        check_dataset(holder_of(source, source_file), source, depth + 1);
      checked_.insert({path, name});
      if (!covers(shape_of(Id(H5Dget_space(source), kListingSources)), from, to, whole)) {
        throw Error(
            fmt::format("its source {} in {} does not have the size that is needed", name, path));
      }
    }
  }

  // The name of a source may be an external link, which leads out of the file that was `opened`.
  static std::shared_ptr<const File> holder_of(hid_t source,
                                               const std::shared_ptr<const File>& opened) {
    const std::string path = file_name_of(source);
    return path == file_name_of(opened->id()) ? opened : open_referenced_file(path);
  }

  static std::shared_ptr<const File> open_source_file(const File& file, const std::string& name) {
    const std::optional<std::string> path = locate(file.input()->path(), name);
    if (!path) throw Error(fmt::format("its data is in {}, which is missing", name));
    return open_referenced_file(*path);
  }

  const DatasetVisitor& visit_chunked_;
  Id access_ = link_access();
  std::set<std::pair<std::string, std::string>> checked_;
  std::map<std::string, std::uint64_t> sizes_;
};

}  // namespace

std::map<std::string, std::uint64_t> check_sources(const std::shared_ptr<const File>& file,
                                                   hid_t dataset,
                                                   const DatasetVisitor& visit_chunked) {
  SourceChecker checker(visit_chunked);
  checker.check_dataset(file, dataset, 0);
  return checker.sizes();
}

}  // namespace repdiff::hdf5
