#include "formats/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "formats/fortran/fortran.h"
#include "formats/grib/grib.h"
#include "formats/netcdf/netcdf.h"
#include "formats/numpy/numpy.h"
#include "formats/raw/mitgcm.h"
#include "formats/safetensors/index.h"
#include "formats/safetensors/safetensors.h"
#include "formats/text/text.h"
#include "formats/unsupported.h"
#include "model/text.h"

namespace repdiff {
namespace {

struct Format {
  std::string_view name;
  std::string_view extensions;  // each between blanks
  bool (*recognises)(const InputFile&);
  Dataset (*read)(const std::shared_ptr<const InputFile>&, const std::optional<Element>& given);
};

// For a format whose files always say their types.
template <auto kRead>
Dataset typed(const std::shared_ptr<const InputFile>& file,
              const std::optional<Element>& /*given*/) {
  return kRead(file);
}

// In the order that they are tried: those that may start anywhere in a file come last.
// NetCDF's reader tells NetCDF-4 from plain HDF5.
constexpr std::array kFormats = {
    Format{"a NumPy array", " npy ", is_npy, read_npy},
    Format{"a NumPy archive", " npz ", is_npz, read_npz},
    Format{"safetensors", " safetensors ", is_safetensors, typed<read_safetensors>},
    Format{"an index of shards", "", is_shard_index, typed<read_shards>},
    Format{"NetCDF or HDF5", " nc nc3 nc4 netcdf h5 hdf5 he5 ", is_netcdf, typed<read_netcdf>},
    Format{"GRIB", " grib grib1 grib2 grb grb1 grb2 gb2 ", is_grib, typed<read_grib>},
};

// What is often found where a result should be; empty if the file is none of that.
std::string_view stand_in(const InputFile& file) {
  const std::string start = lower_case(file.read_some(0, 32));
  if (start.starts_with("version https://git-lfs")) return "a Git LFS pointer (run `git lfs pull`)";
  if (start.starts_with("<!doctype html") || start.starts_with("<html")) return "a web page";
  return {};
}

[[noreturn]] void refuse_as(const Format& promised, const InputFile& file,
                            std::string_view instead) {
  if (file.size() == 0) throw Error("the file is empty");
  if (instead.empty()) instead = stand_in(file);
  throw Error(fmt::format("its name promises {}, but it is {}", promised.name,
                          instead.empty() ? "something else, or its start is damaged" : instead));
}

std::string extension_of(const std::string& name) {
  return lower_case(std::filesystem::path(name).extension()).erase(0, 1);
}

}  // namespace

std::optional<Element> type_by_name(const std::string& name, const std::optional<Element>& given) {
  const std::string extension = extension_of(name);
  if (given && raw_type_name(*given) == extension + "be") return given;
  return raw_type_named(extension);
}

Input::Input(const std::string& name, const ReadOptions& options, bool in_directory)
    : raw_(options.raw) {
  file_ = std::make_shared<InputFile>(name);
  const std::string extension = extension_of(name);
  const std::optional<Element> named_type = type_by_name(name, raw_.type);
  // "f32" does not say that x.f32be is little-endian.
  if (named_type && !(raw_.overrules_extensions && raw_.type.value().dtype != named_type->dtype))
    raw_.type = named_type;
  raw_.is_declared |= named_type.has_value();
  const bool is_described = raw_.is_declared || raw_.places_values();
  if (std::optional<Dataset> fields = is_described ? std::nullopt : read_mitgcm(file_)) {
    dataset_ = std::move(*fields);
    return;
  }
  // A raw array may hold any bytes, even a format's signature.
  const bool may_have_format = !named_type && file_->size() > 0;
  // First, since an archive may hold another format where that is looked for.
  const std::string_view unsupported =
      may_have_format && !is_npz(*file_) ? unsupported_format(*file_, extension) : "";
  for (const Format& format : kFormats) {
    if (!may_have_format || !unsupported.empty() || !format.recognises(*file_)) continue;
    dataset_ = format.read(file_, raw_.type);
    return;
  }
  for (const Format& format : kFormats) {
    if (format.extensions.find(" " + extension + " ") != std::string_view::npos)
      refuse_as(format, *file_, unsupported);
  }
  if (file_->size() == 0 && (!in_directory || raw_.type)) throw Error("the file is empty");
  if (const std::string_view instead = stand_in(*file_);
      !instead.empty() && !extension.starts_with("htm")) {
    throw Error(fmt::format("it holds no results, but is {}", instead));
  }
  if (!unsupported.empty() && !is_described) {
    why_untyped_ = fmt::format("repdiff cannot read it, since it is {}", unsupported);
    forget_type();
    return;
  }
  if (!named_type && looks_like_text(*file_, extension, raw_) && read_text(options, in_directory))
    return;
  read_values(!named_type);
}

void Input::read_values(bool may_have_records) {
  std::optional<Dataset> records;
  if (may_have_records && (raw_.type || !raw_.records.empty())) records = read_fortran(file_, raw_);
  if (records) {
    dataset_ = std::move(*records);
  } else if (const RecordLayout* own = layout_for(raw_.records, "data"); own || raw_.type) {
    // A layout of one type leaves the shape open, as --dtype does.
    if (own && own->parts.size() == 1 && !own->parts[0].shape)
      raw_ = {own->parts[0].type, raw_.shape, raw_.offset, {}, true};
    dataset_ = read_raw(file_, raw_);
  } else {
    forget_type();
  }
}

void Input::check_unchanged() const {
  file_->check_unchanged();
  for (const auto& part : dataset_.parts) {
    try {
      part->check_unchanged();
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", part->name(), error.what()));
    }
  }
}

void Input::check_beside(const Input& other) const {
  if (file_->is_alias_of(*other.file_)) {
    throw Error(fmt::format(
        "a link makes it the same file as {}, {}, so it would meet only itself; if that is an "
        "input of both runs, leave it out with --exclude-files",
        other.file_->name(), file_->path()));
  }
  if (dataset_.format == "raw" && !untyped_ && other.dataset_.format == kFortranFormat &&
      starts_like_records(*file_, *other.file_)) {
    throw Error(
        fmt::format("it starts with a Fortran record, as {} does, but its markers break off: it is "
                    "truncated or damaged",
                    other.file_->name()));
  }
}

bool Input::read_text(const ReadOptions& options, bool in_directory) {
  try {
    text_ = std::make_shared<TextFile>(file_, options);
    dataset_ = text_->read();
  } catch (const NotText& cause) {
    text_.reset();
    why_untyped_ = fmt::format("it is not read as a table or log, since {}", cause.what());
    // As a raw array, a changed digit could pass for rounding noise.
    raw_ = {};
    return false;
  }
  if (!in_directory && element_count(dataset_.variables.front().shape) == 0)
    throw Error("it has no line that is neither blank nor ignored");
  return true;
}

void Input::read_like(const Input& reference) {
  if (!text_ || !reference.text_) return;
  if (std::optional<Dataset> again = text_->read_like(*reference.text_))
    dataset_ = std::move(*again);
}

void Input::forget_type() {
  untyped_ = true;
  dataset_ = read_raw(file_, {.type = Element::number(DType::u8)});
}

std::optional<Input> Input::as_bytes() const {
  if (!dataset_.is_unnamed && !text_) return std::nullopt;
  Input bytes = *this;
  bytes.forget_type();
  return bytes;
}

void Input::suggest_shape(const Shape& shape) {
  if (!lacks_shape() || element_count(shape) != element_count(dataset_.variables.front().shape))
    return;
  Variable& array = dataset_.variables.front();
  const Typing typing = array.typing;
  raw_.shape = shape;
  array = read_raw(file_, raw_).variables.front();
  array.typing = typing;
}

std::string Input::why_untyped() const {
  if (!why_untyped_.empty()) return why_untyped_;
  if (is_fortran(*file_)) return "it holds Fortran records; give their type, as with --dtype f64";
  return "it is not GRIB, NetCDF, HDF5, NumPy, safetensors or text; for a raw array, give its "
         "type, as with --dtype f32";
}

bool holds_text(const std::string& path) {
  try {
    return looks_like_text(InputFile(path), extension_of(path), {});
  } catch (const Error&) {
    return false;
  }
}

Error unknown_format(const Input& input) {
  return Error(fmt::format("{}: {}", input.file().name(), input.why_untyped()));
}

}  // namespace repdiff
