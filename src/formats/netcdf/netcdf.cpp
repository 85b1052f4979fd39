#include "formats/netcdf/netcdf.h"

#include <fmt/format.h>

#include "formats/exodus/exodus.h"
#include "formats/hdf5/hdf5.h"
#include "formats/hdf5/metadata.h"
#include "formats/io/stored_array.h"
#include "formats/netcdf/classic.h"
#include "formats/netcdf/conventions.h"
#include "formats/netcdf/netcdf4.h"
#include "model/text.h"

namespace repdiff {
namespace {

// Bytes outside what the header declares may be results. Unless they are padding they must be
// equal, whatever the limits.
void add_spare_bytes(const std::shared_ptr<const InputFile>& file, const std::string& name,
                     std::uint64_t from, std::uint64_t to, Dataset& dataset) {
  constexpr std::string_view kPadding("\0\n", 2);
  constexpr std::uint64_t kStep = 1 << 16;
  for (std::uint64_t at = from; at < to; at += kStep) {
    if (file->read_some(at, std::min(kStep, to - at)).find_first_not_of(kPadding) == kPadding.npos)
      continue;
    dataset.variables.push_back(
        variable_in(file, name, {Element::number(DType::u8), {to - from}, from}));
    dataset.variables.back().role = Role::definition;
    return dataset.notes.push_back(fmt::format(
        "{} from byte {} lie outside what its header declares{}", count_text(to - from, "byte"),
        from, to == file->size() ? "; was it closed, or is it two files joined?" : ""));
  }
}

}  // namespace

bool is_netcdf(const InputFile& file) { return netcdf::is_classic(file) || is_hdf5(file); }

Dataset read_netcdf(const std::shared_ptr<const InputFile>& file) {
  const bool classic = netcdf::is_classic(*file);
  hdf5::Tree tree = classic ? netcdf::read_classic(file) : walk_hdf5(file);
  const bool is_plain = !classic && !netcdf::is_netcdf4(tree);
  if (!classic && !is_plain) netcdf::read_netcdf4(*file, tree);
  for (hdf5::Object& object : tree.objects) {
    if (!is_plain) netcdf::apply_conventions(object);
  }
  Dataset dataset =
      hdf5::assemble(is_plain ? "HDF5" : "NetCDF", std::move(tree.objects), file->size());
  if (!is_plain) dataset = with_exodus_names(std::move(dataset));
  // Spare bytes alone are no result, so such a file is refused as empty.
  if (dataset.variables.empty()) return dataset;
  constexpr std::uint64_t kMatlabHeader = 128;
  const bool is_matlab = tree.start > 0 && file->read_some(0, 10) == "MATLAB 7.3";
  if (is_matlab) dataset.attributes.push_back({"@header", "", file->read_some(0, 116), true});
  add_spare_bytes(file, "(user block)", is_matlab ? kMatlabHeader : 0, tree.start, dataset);
  add_spare_bytes(file, classic ? "(uncounted records)" : "(trailing bytes)", tree.end,
                  file->size(), dataset);
  return dataset;
}

}  // namespace repdiff
