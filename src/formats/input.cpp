#include "formats/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "formats/grib/grib.h"
#include "formats/netcdf/netcdf.h"
#include "formats/safetensors/index.h"
#include "formats/safetensors/safetensors.h"
#include "model/text.h"

namespace repdiff {
namespace {

struct Format {
  std::string_view name;
  std::string_view extensions;  // each between blanks
  bool (*recognises)(const InputFile&);
  Contents (*read)(const std::shared_ptr<const InputFile>&);
};

// In the order that they are tried: those that may start anywhere in a file come last.
// NetCDF's reader tells NetCDF-4 from plain HDF5.
constexpr std::array kFormats = {
    Format{"safetensors", " safetensors ", is_safetensors, read_safetensors},
    Format{"an index of shards", "", is_shard_index, read_shards},
    Format{"NetCDF or HDF5", " nc nc3 nc4 netcdf h5 hdf5 he5 ", is_netcdf, read_netcdf},
    Format{"GRIB", " grib grib1 grib2 grb grb1 grb2 gb2 ", is_grib, read_grib},
};

// What is often found where a result should be; empty if the file is none of that.
std::string_view stand_in(const InputFile& file) {
  const std::string start = lower_case(file.read_some(0, 32));
  if (start.starts_with("version https://git-lfs")) return "a Git LFS pointer (run `git lfs pull`)";
  if (start.starts_with("<!doctype html") || start.starts_with("<html")) return "a web page";
  return {};
}

[[noreturn]] void refuse_as(const Format& promised, const InputFile& file) {
  if (file.size() == 0) throw Error("the file is empty");
  std::string_view instead = stand_in(file);
  if (file.read_some(0, 3) == "\x1f\x8b\x08") instead = "compressed with gzip (try <(zcat FILE))";
  throw Error(fmt::format("its name promises {}, but it is {}", promised.name,
                          instead.empty() ? "something else, or its start is damaged" : instead));
}

}  // namespace

Input::Input(const std::string& name, const ReadOptions& options, bool in_directory)
    : raw_(options.raw) {
  file_ = std::make_shared<InputFile>(name);
  const std::string extension = lower_case(std::filesystem::path(name).extension()).erase(0, 1);
  const std::optional<Encoding> named_type = raw_type_named(extension);
  if (named_type && (in_directory || !raw_.type)) raw_.type = named_type;
  for (const Format& format : kFormats) {
    // A raw array may hold any bytes, even a format's signature.
    if (named_type || file_->size() == 0 || !format.recognises(*file_)) continue;
    contents_ = format.read(file_);
    return;
  }
  for (const Format& format : kFormats) {
    if (format.extensions.find(" " + extension + " ") != std::string_view::npos)
      refuse_as(format, *file_);
  }
  if (file_->size() == 0 && (!in_directory || raw_.type)) throw Error("the file is empty");
  if (const std::string_view instead = stand_in(*file_);
      !instead.empty() && !extension.starts_with("htm")) {
    throw Error(fmt::format("it holds no results, but is {}", instead));
  }
  if (raw_.type) {
    contents_ = read_raw(file_, raw_);
  } else {
    forget_type();
  }
}

void Input::check_unchanged() const {
  file_->check_unchanged();
  for (const auto& part : contents_.parts) {
    try {
      part->check_unchanged();
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", part->name(), error.what()));
    }
  }
}

void Input::forget_type() {
  untyped_ = true;
  contents_ = read_raw(file_, {.type = Encoding{.type = DType::u8}});
}

void Input::suggest_shape(const Shape& shape) {
  if (contents_.format != "raw" || untyped_ || raw_.shape) return;
  if (element_count(shape) != element_count(contents_.variables.front().shape)) return;
  raw_.shape = shape;
  contents_.variables.front() = read_raw(file_, raw_).variables.front();
}

Error unknown_format(const Input& input, std::string_view and_also) {
  return Error(fmt::format(
      "{}: it is not GRIB, NetCDF or HDF5{}; for a raw array, give its type, as with --dtype f32",
      input.file().name(), and_also));
}

}  // namespace repdiff
