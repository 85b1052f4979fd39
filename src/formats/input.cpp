#include "formats/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/archive/archive.h"
#include "formats/fingerprint/read.h"
#include "formats/fortran/fortran.h"
#include "formats/grib/grib.h"
#include "formats/io/mount.h"
#include "formats/netcdf/netcdf.h"
#include "formats/numpy/numpy.h"
#include "formats/pytorch/pytorch.h"
#include "formats/raw/mitgcm.h"
#include "formats/safetensors/index.h"
#include "formats/safetensors/safetensors.h"
#include "formats/text/text.h"
#include "formats/unsupported.h"
#include "formats/vtk/vtk.h"
#include "model/inner_name.h"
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

Dataset read_untyped(const std::shared_ptr<const InputFile>& file, std::string why) {
  Dataset dataset = read_bytes(file);
  dataset.why_untyped = std::move(why);
  return dataset;
}

Dataset read_checkpoint(const std::shared_ptr<const InputFile>& file) {
  Dataset dataset = read_pytorch(file);
  return dataset.is_untyped() ? read_untyped(file, dataset.why_untyped) : dataset;
}

// In the order that they are tried: those that may start anywhere in a file come last.
// NetCDF's reader tells NetCDF-4 from plain HDF5.
constexpr std::array kFormats = {
    Format{"a NumPy array", " npy ", is_npy, read_npy},
    Format{"a NumPy archive", " npz ", is_npz, read_npz},
    // Other files end in .pt and .pth too, such as Python's lists of paths.
    Format{"a PyTorch file", "", is_pytorch, typed<read_checkpoint>},
    Format{"safetensors", " safetensors ", is_safetensors, typed<read_safetensors>},
    Format{"an index of shards", "", is_shard_index, typed<read_shards>},
    Format{"VTK", " vtk vtu vtp vti vtr pvtu ", is_vtk, typed<read_vtk>},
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
  const std::string_view file = std::string_view(name).substr(name.rfind('/') + 1);
  const std::size_t dot = file.rfind('.');
  return dot == file.npos || dot == 0 ? "" : lower_case(std::string(file.substr(dot + 1)));
}

// As Fortran records or a raw array, if anything gives a type.
Dataset read_values(const std::shared_ptr<const InputFile>& file, RawLayout raw,
                    bool may_have_records) {
  if (may_have_records && (raw.type || !raw.records.empty())) {
    if (std::optional<Dataset> records = read_fortran(file, raw)) return std::move(*records);
  }
  const RecordLayout* own = layout_for(raw.records, "data");
  if (own == nullptr && !raw.type) {
    return read_untyped(
        file, is_fortran(*file) ? "it holds Fortran records; give their type, as with --dtype f64"
                                : "it is not GRIB, NetCDF, HDF5, text or another known format; for "
                                  "a raw array, give its type, as with --dtype f32");
  }
  // A layout of one type leaves the shape open, as --dtype does.
  if (own && own->parts.size() == 1 && !own->parts[0].shape)
    raw = {own->parts[0].type, raw.shape, raw.offset, {}, true};
  Dataset dataset = read_raw(file, raw);
  if (raw.shape || layout_for(raw.records, "data") != nullptr) return dataset;
  dataset.reshape = [file, raw, typing = dataset.variables.front().typing](const Shape& shape) {
    RawLayout shaped = raw;
    shaped.shape = shape;
    Variable array = read_raw(file, shaped).variables.front();
    array.typing = typing;
    return array;
  };
  return dataset;
}

}  // namespace

std::optional<Element> type_by_name(const std::string& name, const std::optional<Element>& given) {
  const std::string extension = extension_of(name);
  if (given && raw_type_name(*given) == extension + "be") return given;
  return raw_type_named(extension);
}

Dataset read_bytes(const std::shared_ptr<const InputFile>& file) {
  Dataset dataset = read_raw(file, {.type = Element::number(DType::u8)});
  dataset.label = file->name();
  return dataset;
}

Input::Input(const std::string& name, const ReadOptions& options, bool in_directory)
    : stored_(std::make_shared<InputFile>(name)), file_(stored_) {
  // A raw array may start with any bytes.
  const bool is_raw =
      inner_name(name) == name &&
      (type_by_name(name, {}) || options.raw.is_declared || options.raw.places_values());
  if (!is_raw && is_compressed(*stored_)) file_ = decompressed(*stored_);
  if (fingerprint::kind_of(*file_) != fingerprint::Kind::none) {
    fingerprint::Content content = fingerprint::read(file_->read_some(0, file_->size()), options);
    if (!content.text) {
      publish(std::move(content.dataset));
      return;
    }
    std::span<const std::byte> bytes = std::as_bytes(std::span(*content.text));
    file_ = std::make_shared<InputFile>(
        inner_name(name).ends_with(content.extension) ? name : name + content.extension,
        [&] { return std::exchange(bytes, {}); });
  }
  publish(read(options, in_directory));
}

void Input::publish(Dataset dataset) {
  dataset.label = file_->name();
  dataset.file = file_;
  // A format's library may have opened these itself.
  for (Variable& variable : dataset.variables) {
    if (file_ != stored_ && !variable.unreachable.empty())
      variable.unreachable += "; a compressed file finds none beside it, so expand them first";
    for (const std::string& source : variable.sources) {
      if (leaves_archive(file_->name(), source))
        variable.unreachable =
            fmt::format("its data is in {}, which is not in the archive", source);
    }
  }
  dataset.is_headerless = dataset.format == "raw";
  if (text_) dataset.open_lines = [text = text_] { return text->lines(); };
  dataset_ = std::make_shared<const Dataset>(std::move(dataset));
}

Dataset Input::read(const ReadOptions& options, bool in_directory) {
  RawLayout raw = options.raw;
  const std::string name = file_ == stored_ ? file_->name() : inner_name(file_->name());
  const std::string extension = extension_of(name);
  const std::optional<Element> named_type = type_by_name(name, raw.type);
  // "f32" does not say that x.f32be is little-endian.
  if (named_type && !(raw.overrules_extensions && raw.type.value().dtype != named_type->dtype))
    raw.type = named_type;
  raw.is_declared |= named_type.has_value();
  const bool is_described = raw.is_declared || raw.places_values();
  if (std::optional<Dataset> fields =
          is_described || extension != "data" ? std::nullopt : read_mitgcm(file_))
    return std::move(*fields);
  if (!is_described) refuse_if_cut(*file_, extension);
  // A raw array may hold any bytes, even a format's signature.
  const bool may_have_format = !named_type && file_->size() > 0;
  // First, since an archive may hold another format where that is looked for.
  const std::string_view unsupported = may_have_format && !is_npz(*file_) && !is_pytorch(*file_)
                                           ? unsupported_format(*file_, extension)
                                           : "";
  for (const Format& format : kFormats) {
    if (may_have_format && unsupported.empty() && format.recognises(*file_))
      return format.read(file_, raw.type);
  }
  for (const Format& format : kFormats) {
    if (format.extensions.find(" " + extension + " ") != std::string_view::npos)
      refuse_as(format, *file_, unsupported);
  }
  if (file_->size() == 0 && (!in_directory || raw.type)) throw Error("the file is empty");
  if (const std::string_view instead = stand_in(*file_);
      !instead.empty() && !extension.starts_with("htm")) {
    throw Error(fmt::format("it holds no results, but is {}", instead));
  }
  if (!unsupported.empty() && !is_described)
    return read_untyped(file_, fmt::format("repdiff cannot read it, since it is {}", unsupported));
  if (!named_type && looks_like_text(*file_, extension, raw))
    return read_text(options, in_directory);
  return read_values(file_, std::move(raw), !named_type);
}

void Input::check_unchanged() const {
  stored_->check_unchanged();
  for (const auto& part : dataset_->parts) {
    try {
      part->check_unchanged();
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", part->name(), error.what()));
    }
  }
}

void Input::check_beside(const Input& other) const {
  if (stored_->is_alias_of(*other.stored_)) {
    throw Error(fmt::format(
        "a link makes it the same file as {}, {}, so it would meet only itself; if that is an "
        "input of both runs, leave it out with --exclude-files",
        other.file_->name(), stored_->path()));
  }
  if (dataset_->is_headerless && !dataset_->is_untyped() &&
      other.dataset_->format == kFortranFormat && starts_like_records(*file_, *other.file_)) {
    throw Error(
        fmt::format("it starts with a Fortran record, as {} does, but its markers break off: it is "
                    "truncated or damaged",
                    other.file_->name()));
  }
}

Dataset Input::read_text(const ReadOptions& options, bool in_directory) {
  try {
    text_ = std::make_shared<TextFile>(file_, options);
    Dataset dataset = text_->read();
    if (element_count(dataset.variables.front().shape) > 0) return dataset;
    if (!in_directory) {
      throw Error(options.only_lines.empty() ? "it has no line that is neither blank nor ignored"
                                             : "--only-lines leaves none of its lines");
    }
    // A pattern that is meant for a log must not hide the tables beside it.
    ReadOptions whole = options;
    whole.only_lines.clear();
    return options.only_lines.empty() ? dataset : read_text(whole, in_directory);
  } catch (const NotText& cause) {
    text_.reset();
    // Not as a raw array, in which a changed digit could pass for rounding noise.
    return read_untyped(file_,
                        fmt::format("it is not read as a table or log, since {}", cause.what()));
  }
}

void Input::read_like(const Input& reference) {
  if (!text_ || !reference.text_) return;
  if (std::optional<Dataset> again = text_->read_like(*reference.text_)) publish(std::move(*again));
}

bool holds_text(const std::string& path) {
  try {
    const InputFile file(path);
    const fingerprint::Kind kind = fingerprint::kind_of(file);
    return kind == fingerprint::Kind::none ? looks_like_text(file, extension_of(path), {})
                                           : kind == fingerprint::Kind::text;
  } catch (const Error&) {
    return false;
  }
}

Error unknown_format(const Dataset& dataset) {
  return Error(dataset.label + ": " + dataset.why_untyped);
}

}  // namespace repdiff
