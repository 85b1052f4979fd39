#include "formats/hdf5/storage.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/hdf5/chunk_tree.h"
#include "formats/hdf5/limits.h"
#include "formats/hdf5/sources.h"

namespace repdiff::hdf5 {
namespace {

using Route = Storage::Route;
constexpr std::string_view kReadLayout = "read the layout";

struct Plugin {
  int id;
  std::string_view name;
  std::string_view package;
};
constexpr std::array<Plugin, 7> kPlugins = {{
    {307, "bzip2", "hdf5-filter-plugin"},
    {Filter::kLzf, "LZF", "hdf5-plugin-lzf"},
    {32001, "Blosc", "hdf5-filter-plugin-blosc-serial"},
    {32004, "LZ4", "hdf5-filter-plugin"},
    {32008, "bitshuffle", "bitshuffle"},
    {32013, "ZFP", "hdf5-filter-plugin-zfp-serial"},
    {Filter::kZstd, "zstd", ""},
}};

void require_filter(int id, std::string_view stored_name) {
  // H5Zfilter_avail loads every plugin, which may change the floating-point mode. The outer lock
  // would restore that too late.
  const SerialSection restores_arithmetic;
  if (H5Zfilter_avail(id) > 0) return;
  const auto* known = std::ranges::find(kPlugins, id, &Plugin::id);
  const Plugin plugin = known != kPlugins.end() ? *known : Plugin{id, stored_name, ""};
  throw Error(fmt::format(
      "the compression filter {} ({}) is not installed: {}set HDF5_PLUGIN_PATH to its folder", id,
      plugin.name.empty() ? "unnamed" : plugin.name,
      plugin.package.empty() ? ""
                             : fmt::format("install the Debian package {}, or ", plugin.package)));
}

// Also notes each filter's name, for a message.
Pipeline read_pipeline(hid_t properties, std::vector<std::string>& names) {
  const auto count = static_cast<unsigned>(check(H5Pget_nfilters(properties), kReadLayout));
  if (count > H5Z_MAX_NFILTERS) throw Error("more than 32 filters");
  Pipeline pipeline(count);
  for (unsigned i = 0; i < count; ++i) {
    std::array<char, 64> name{};
    std::size_t size = 0;
    pipeline[i].id = check(H5Pget_filter2(properties, i, nullptr, &size, nullptr, name.size() - 1,
                                          name.data(), nullptr),
                           kReadLayout);
    names.emplace_back(name.data());
    size = std::min(size, Filter::kMaxParameters);
    pipeline[i].parameters.resize(size);
    if (size == 0) continue;
    check(H5Pget_filter2(properties, i, nullptr, &size, pipeline[i].parameters.data(), 0, nullptr,
                         nullptr),
          kReadLayout);
  }
  return pipeline;
}

// Whole rows, so that each slab of a contiguous dataset is one range of bytes.
Shape slab_shape(const Shape& shape, const Datatype& type) {
  // Text takes far more room than its record.
  const std::uint64_t most = type.is_indirect() ? 256 : type.dtype == DType::text ? 1 << 16 : kMiB;
  std::uint64_t room = std::clamp<std::uint64_t>(4 * kMiB / type.size, 1, most);
  Shape slab(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    slab[axis] = std::clamp<std::uint64_t>(shape[axis], 1, room);
    room /= slab[axis];
  }
  return slab;
}

double bytes_in(const Shape& shape, const Datatype& type) {
  return static_cast<double>(element_count(shape)) * static_cast<double>(type.size);
}

// This finds the commonest layout without the dataset's property list, which is slow to copy.
bool find_contiguous(hid_t dataset, Storage& storage) {
  const haddr_t offset = H5Dget_offset(dataset);
  // Behind a user block, even a dataset without storage reports an offset.
  if (offset == HADDR_UNDEF || H5Dget_storage_size(dataset) == 0) return false;
  const std::uint64_t file_size = storage.file->input()->size();
  const std::uint64_t room = offset < file_size ? file_size - offset : 0;
  // An indirect type has another size in the file, but is at least half as large there.
  const bool indirect = storage.type->is_indirect();
  const std::uint64_t most =
      std::min<std::uint64_t>(room, H5Dget_storage_size(dataset)) * (indirect ? 2 : 1);
  if (element_count(storage.shape) > most / storage.type->size) {
    throw Error("truncated or damaged: the file holds less data than the shape needs");
  }
  storage.route = indirect ? Route::library : Route::contiguous;
  storage.offset = offset;
  return true;
}

// Notes that a share of the records, between 0 and 1, was never written.
void mark_unwritten(hid_t properties, hid_t type, double share, Storage& storage) {
  constexpr std::string_view kAction = "read the fill value";
  H5D_fill_time_t time{};
  H5D_fill_value_t value{};
  check(H5Pget_fill_time(properties, &time), kAction);
  check(H5Pfill_value_defined(properties, &value), kAction);
  Unwritten& unwritten = storage.unwritten;
  unwritten.amount = share < 1 ? Unwritten::Amount::part : Unwritten::Amount::all;
  unwritten.undefined = time == H5D_FILL_TIME_NEVER || value == H5D_FILL_VALUE_UNDEFINED;
  unwritten.bytes += share * bytes_in(storage.shape, *storage.type);
  if (storage.type->kind == Datatype::Kind::variable_string && !unwritten.undefined &&
      value == H5D_FILL_VALUE_USER_DEFINED) {
    char* text = nullptr;
    check(H5Pget_fill_value(properties, type, static_cast<void*>(&text)), kAction);
    storage.fill_text = text != nullptr ? text : "";
    H5free_memory(text);
  }
  if (storage.type->is_indirect()) return;
  if (share == 1) storage.route = Route::unwritten;
  if (unwritten.undefined || value != H5D_FILL_VALUE_USER_DEFINED) return;
  storage.fill.resize(storage.type->size);
  check(H5Pget_fill_value(properties, type, storage.fill.data()), kAction);
}

// "chunks 2-3, 7-7 of 10x10", by their positions in the grid.
std::string absent_chunks(hid_t dataset, const Storage& storage) {
  const std::uint64_t count = element_count(storage.chunk_grid());
  const auto is_absent = [&](std::uint64_t position) {
    Sizes origin = to_sizes(storage.chunk_origin(position));
    origin.resize(H5S_MAX_RANK + 1);
    hsize_t size = 0;
    return H5Dget_chunk_storage_size(dataset, origin.data(), &size) < 0 || size == 0;
  };
  std::string ranges;
  for (std::uint64_t end = 0; end < count; ++end) {
    const std::uint64_t first = end;
    while (end < count && is_absent(end)) ++end;
    if (end > first) ranges += fmt::format("{}{}-{}", ranges.empty() ? "" : ", ", first, end - 1);
  }
  return fmt::format("chunks {} of {}", ranges, shape_text(storage.chunk));
}

// Asking for an address searches the index from its start, which pays only for few, large chunks.
// The answers are wrong for some indexes, and depend on the version behind a user block.
bool can_locate_chunks(hid_t dataset, const Storage& storage, double count) {
  H5D_chunk_index_t index{};
  check(H5Dget_chunk_index_type(dataset, &index), kReadLayout);
  return (index == H5D_CHUNK_IDX_BTREE || index == H5D_CHUNK_IDX_BT2 ||
          (index == H5D_CHUNK_IDX_SINGLE && storage.has_large_chunks())) &&
         !storage.file->has_user_block() && count * 2048 <= bytes_in(storage.chunk, *storage.type);
}

// Counts the chunks that were written, and notes how to find them.
std::uint64_t inspect_index(hid_t dataset, hid_t space, double total, Storage& storage) {
  const InputFile& input = *storage.file->input();
  const auto header =
      storage.file->is_plain() ? read_object_header(input, storage.address) : std::nullopt;
  if (const auto root = header ? chunk_tree_root(*header, storage.chunk) : std::nullopt) {
    if (const auto written = ChunkTree(input, *root, storage.shape.size()).count()) {
      storage.chunk_tree = root;
      return *written;
    }
  }
  hsize_t written = 0;
  check(H5Dget_num_chunks(dataset, space, &written), "read the index of chunks");
  storage.locates_chunks = can_locate_chunks(dataset, storage, total);
  return written;
}

void inspect_chunks(hid_t dataset, hid_t space, hid_t properties, hid_t type, Storage& storage) {
  Sizes chunk(H5S_MAX_RANK);
  chunk.resize(static_cast<std::size_t>(
      check(H5Pget_chunk(properties, H5S_MAX_RANK, chunk.data()), kReadLayout)));
  storage.chunk.assign(chunk.begin(), chunk.end());
  storage.is_chunked = true;
  if (chunk.size() != storage.shape.size() || element_count(storage.chunk) == 0) {
    throw Error("damaged: the chunks do not fit the shape");
  }
  if (bytes_in(storage.chunk, *storage.type) > static_cast<double>(kMaxChunkBytes)) {
    throw Error("a chunk is larger than 4 GiB");
  }
  unsigned options = 0;
  check(H5Pget_chunk_opts(properties, &options), kReadLayout);
  storage.filters_edges = (options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) == 0;
  std::vector<std::string> names;
  storage.pipeline = read_pipeline(properties, names);
  if (can_decode(storage.pipeline) && !storage.type->is_indirect())
    storage.route = Route::raw_chunks;

  // HDF5 counts some indexes by visiting each possible chunk, so the limit is checked first.
  const auto total = static_cast<double>(element_count(storage.chunk_grid()));
  if (total * kChunkLookupBytes > unwritten_allowance(storage.file->input()->size())) {
    throw Error(fmt::format("it declares {} chunks, far more than the file can hold", total));
  }
  const std::uint64_t written = inspect_index(dataset, space, total, storage);
  if (const double missing = total - static_cast<double>(written); missing > 0) {
    mark_unwritten(properties, type, missing / total, storage);
    if (written > 0) storage.unwritten.bytes += missing * kChunkLookupBytes;
    if (written > 0 && storage.unwritten.undefined)
      storage.unwritten.part = absent_chunks(dataset, storage);
  }
  if (written == 0) {
    storage.is_chunked = false;
    storage.pipeline.clear();
  } else if (storage.route == Route::library) {
    for (std::size_t i = 0; i < names.size(); ++i) require_filter(storage.pipeline[i].id, names[i]);
  }
}

void inspect_layout(hid_t dataset, hid_t space, hid_t type, Storage& storage) {
  const Id properties(H5Dget_create_plist(dataset), kReadLayout);
  const H5D_layout_t layout = check(H5Pget_layout(properties), kReadLayout);
  const double declared = bytes_in(storage.shape, *storage.type);
  if (layout == H5D_VIRTUAL || H5Pget_external_count(properties) > 0) {
    double stored = 0;
    for (const auto& [path, size] : check_sources(storage.file, dataset)) {
      storage.sources.push_back(path);
      stored += static_cast<double>(size);
    }
    storage.unwritten.bytes = std::max(0.0, declared - stored * kMaxExpansion);
    storage.has_unchecked_sources = layout == H5D_VIRTUAL;
  } else if (declared == 0) {
    return;
  } else if (layout == H5D_CHUNKED) {
    inspect_chunks(dataset, space, properties, type, storage);
  } else if (layout == H5D_CONTIGUOUS) {
    mark_unwritten(properties, type, 1, storage);
  } else if (declared > static_cast<double>(H5Dget_storage_size(dataset)) *
                            (storage.type->is_indirect() ? 2 : 1)) {
    throw Error("damaged: the file holds less data than the shape needs");
  }
}

}  // namespace

bool Storage::streams_chunks(const Field& field) const {
  if (route != Route::raw_chunks || !has_large_chunks() || !is_whole_record(field) ||
      !filters_edges || !(chunk_tree || locates_chunks))
    return false;
  const bool is_shuffled = pipeline.size() == 2 && pipeline.front().id == Filter::kShuffle &&
                           pipeline.front().parameters.front() == type->size;
  return pipeline.size() == (is_shuffled ? 2 : 1) && pipeline.back().id == Filter::kDeflate;
}

Shape Storage::chunk_grid() const {
  Shape grid(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    grid[axis] = (shape[axis] + chunk[axis] - 1) / chunk[axis];
  }
  return grid;
}

Shape Storage::chunk_origin(std::uint64_t position) const {
  Shape origin = unravel(position, chunk_grid());
  for (std::size_t axis = 0; axis < origin.size(); ++axis) origin[axis] *= chunk[axis];
  return origin;
}

Storage inspect_storage(std::shared_ptr<const File> file, haddr_t address, hid_t dataset) {
  const Id type(H5Dget_type(dataset), "read the type");
  const Id space(H5Dget_space(dataset), "read the shape");
  Storage storage;
  storage.file = std::move(file);
  storage.address = address;
  storage.type = describe_type(type);
  storage.shape = shape_of(space);
  if (!find_contiguous(dataset, storage)) inspect_layout(dataset, space, type, storage);
  if (!storage.is_chunked) storage.chunk = slab_shape(storage.shape, *storage.type);
  return storage;
}

}  // namespace repdiff::hdf5
