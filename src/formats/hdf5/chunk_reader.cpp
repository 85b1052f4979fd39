#include "formats/hdf5/chunk_reader.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "formats/hdf5/sources.h"
#include "formats/hdf5/watchdog.h"

namespace repdiff::hdf5 {
namespace {

using Route = Storage::Route;
using Bytes = std::span<const std::byte>;
using FilterMask = std::uint32_t;

constexpr Bytes kNeverWritten;

// The filter mask affects the values, so it is appended to the stored bytes. The buffer has room.
Bytes with_mask(std::span<std::byte> stored, FilterMask skipped) {
  std::memcpy(stored.data() + stored.size(), &skipped, sizeof skipped);
  return {stored.data(), stored.size() + sizeof skipped};
}

Bytes without_mask(Bytes stored) { return stored.first(stored.size() - sizeof(FilterMask)); }

// The library reads one more coordinate than the dataset has.
std::array<hsize_t, H5S_MAX_RANK + 1> offset_of(const Shape& origin) {
  std::array<hsize_t, H5S_MAX_RANK + 1> offset{};
  std::ranges::copy(origin, offset.begin());
  return offset;
}

// No call tells an absent chunk from a failure in linear time, but the error message does. If HDF5
// changes its wording, the chunk is only read more slowly, through the library.
bool chunk_is_absent() {
  const std::string cause = failure_cause();
  return cause == "chunk storage is not allocated" || cause == "chunk address isn't defined";
}

// To read variable-length data, the library first clears a buffer, by default of 1 MiB. It must
// hold a record as the file has it, which may be several times its size in memory.
Id transfer_for(std::size_t record_size) {
  constexpr std::size_t kEnough = std::size_t{1} << 15;
  Id transfer(H5Pcreate(H5P_DATASET_XFER), "read the data");
  if (record_size <= kEnough / 64)
    check(H5Pset_buffer(transfer, kEnough, nullptr, nullptr), "read the data");
  return transfer;
}

}  // namespace

ChunkReader::ChunkReader(std::shared_ptr<const Storage> storage, Field field)
    : storage_(std::move(storage)),
      field_(std::move(field)),
      records_per_chunk_(element_count(storage_->chunk)) {
  if (const auto root = storage_->chunk_tree)
    tree_.emplace(*storage_->file->input(), *root, storage_->shape.size());
}

hid_t ChunkReader::dataset() {
  if (!dataset_.is_open()) {
    dataset_ = Id(H5Oopen_by_addr(storage_->file->id(), storage_->address), "open the dataset");
  }
  return dataset_;
}

Shape ChunkReader::extent_at(const Shape& origin) const {
  Shape extent = storage_->chunk;
  for (std::size_t axis = 0; axis < extent.size(); ++axis) {
    extent[axis] = std::min(extent[axis], storage_->shape[axis] - origin[axis]);
  }
  return extent;
}

const Chunk& ChunkReader::read(const Shape& origin, bool in_long_runs) {
  const bool is_repeated = chunk_origin_ == origin;
  if (is_repeated && !chunk_.stream) return chunk_;
  chunk_origin_.reset();
  chunk_.plane_size = 0;
  chunk_.stream.reset();
  if (storage_->route == Route::contiguous) {
    read_contiguous(origin);
  } else if (in_long_runs && !is_repeated && open_stream(origin)) {
    set_strides(records_per_chunk_, 1, {});
  } else if (const auto stored =
                 storage_->route == Route::library ? std::nullopt : read_stored(origin)) {
    decode(origin, *stored);
  } else {
    read_through_library(origin);
  }
  chunk_origin_ = origin;
  return chunk_;
}

bool ChunkReader::open_stream(const Shape& origin) {
  const std::size_t size = storage_->type->size;
  if (!storage_->streams_chunks(field_)) return false;
  const bool is_shuffled = storage_->pipeline.size() == 2;
  const std::optional<ChunkTree::Location> location = locate(origin);
  if (!location || location->skipped_filters != 0) return false;
  chunk_.stream = std::make_unique<ChunkStream>(
      *storage_->file->input(),
      DeflateStream{location->address, location->size, records_per_chunk_ * size}, size,
      is_shuffled);
  return true;
}

// Nothing if the chunk is absent, or only the library can read it.
std::optional<ChunkTree::Location> ChunkReader::locate(const Shape& origin) {
  if (const auto location = tree_ ? tree_->find(origin) : std::nullopt) {
    // Without filters, the library may ignore a wrong size in the index.
    if (!storage_->pipeline.empty() || location->size == records_per_chunk_ * storage_->type->size)
      return location;
  }
  if (!storage_->locates_chunks) return std::nullopt;
  FilterMask skipped = 0;
  haddr_t address = HADDR_UNDEF;
  hsize_t size = 0;
  const LibraryLock lock;
  H5Dget_chunk_info_by_coord(dataset(), offset_of(origin).data(), &skipped, &address, &size);
  if (address == HADDR_UNDEF || size == 0) return std::nullopt;
  return ChunkTree::Location{address, size, skipped};
}

std::optional<Bytes> ChunkReader::read_stored(const Shape& origin) {
  if (storage_->route == Route::unwritten) return kNeverWritten;
  chunk_origin_.reset();
  const std::optional<ChunkTree::Location> location = locate(origin);
  return location ? fetch_at(*location) : fetch_through_library(origin);
}

std::optional<Bytes> ChunkReader::read_stored(const Shape& origin, std::uint64_t piece) {
  const std::uint64_t pieces = storage_->pieces_per_chunk();
  const std::optional<ChunkTree::Location> location = pieces > 1 ? locate(origin) : std::nullopt;
  if (!location) return piece == 0 ? read_stored(origin) : kNeverWritten;
  chunk_origin_.reset();
  const std::uint64_t each = location->size / pieces + 1;
  const std::uint64_t start = std::min(piece * each, location->size);
  return fetch_at({location->address + start, std::min(each, location->size - start),
                   location->skipped_filters});
}

Bytes ChunkReader::fetch_at(const ChunkTree::Location& location) {
  // Small chunks mostly follow each other, so one system call fetches several.
  constexpr std::size_t kWindow = 8192;
  const InputFile& input = *storage_->file->input();
  const std::span<std::byte> stored = room_for_stored(location.size);
  if (location.size > kWindow / 8 || location.address > input.size() - location.size) {
    input.read(location.address, stored);
  } else {
    if (location.address < window_start_ ||
        location.address + location.size > window_start_ + window_.size()) {
      window_ = input.read_some(location.address, kWindow);
      window_start_ = location.address;
    }
    std::memcpy(stored.data(), &window_[location.address - window_start_], location.size);
  }
  return with_mask(stored, location.skipped_filters);
}

std::optional<Bytes> ChunkReader::fetch_through_library(const Shape& origin) {
  const auto offset = offset_of(origin);
  const LibraryLock lock;
  hsize_t size = 0;
  if (H5Dget_chunk_storage_size(dataset(), offset.data(), &size) >= 0) {
    if (size == 0) return std::nullopt;
    const std::span<std::byte> stored = room_for_stored(size);
    FilterMask skipped = 0;
    if (H5Dread_chunk(dataset(), H5P_DEFAULT, offset.data(), &skipped, stored.data()) >= 0)
      return with_mask(stored, skipped);
  }
  if (!storage_->is_complete() && chunk_is_absent()) return kNeverWritten;
  return std::nullopt;
}

std::span<std::byte> ChunkReader::room_for_stored(std::uint64_t size) {
  if (size > storage_->file->input()->size())
    throw Error("damaged: a chunk is larger than the file");
  return buffer_.take(size + sizeof(FilterMask)).first(size);
}

void ChunkReader::read_contiguous(const Shape& origin) {
  const std::size_t size = storage_->type->size;
  const Box slab{origin, extent_at(origin)};
  const std::span<std::byte> records = buffer_.take(element_count(slab.count) * size);
  storage_->file->input()->read(storage_->offset + slab.position_in(storage_->shape, 0) * size,
                                records);
  present(records.data(), records.size() / size);
}

FilterMask ChunkReader::skipped_filters(const Shape& origin, Bytes stored) const {
  if (!storage_->filters_edges && extent_at(origin) != storage_->chunk) return ~FilterMask{0};
  return load_unaligned<FilterMask>(stored.last(sizeof(FilterMask)).data());
}

// HDF5 1.10 accepts a chunk that decompresses to too few bytes, and reads on past their end.
// The check does not cover plugins, two compressors or N-bit compounds.
void ChunkReader::check_chunk(const Shape& origin) {
  const Datatype& type = *storage_->type;
  if (!storage_->is_chunked || (type.is_indirect() && storage_->file->address_size() != 8)) return;
  const auto stored = read_stored(origin);
  if (!stored || stored->empty()) return;
  decoder_.check_size(storage_->pipeline, skipped_filters(origin, *stored), without_mask(*stored),
                      records_per_chunk_, type.stored_size());
}

void ChunkReader::check_source_chunks() {
  const LibraryLock lock;
  if (!storage_->has_unchecked_sources) return;
  check_sources(storage_->file, dataset(), [](const std::shared_ptr<const File>& file, hid_t id) {
    H5O_info_t info;
    check(H5Oget_info2(id, &info, H5O_INFO_BASIC), "open a source");
    const auto source = std::make_shared<const Storage>(inspect_storage(file, info.addr, id));
    if (!source->is_chunked) return;
    ChunkReader reader(source, {});
    for (std::uint64_t i = 0, count = element_count(source->chunk_grid()); i < count; ++i) {
      reader.check_chunk(source->chunk_origin(i));
    }
  });
  storage_->has_unchecked_sources = false;
}

void ChunkReader::decode(const Shape& origin, Bytes stored) {
  if (stored.empty()) return present_fill();
  const std::size_t size = storage_->type->size;
  const ChunkDecoder::Decoded decoded =
      decoder_.decode(storage_->pipeline, skipped_filters(origin, stored), without_mask(stored),
                      records_per_chunk_ * size, storage_->is_whole_record(field_) ? size : 0);
  if (!decoded.shuffled) return present(decoded.bytes.data(), records_per_chunk_);
  chunk_.elements = decoded.bytes.data();
  chunk_.plane_size = records_per_chunk_;
  set_strides(records_per_chunk_, 1, {});
}

void ChunkReader::read_through_library(const Shape& origin) {
  constexpr std::string_view kAction = "read the data";
  // HDF5 1.10 fails on unwritten chunks of strings, since it tries to write the fill value to the
  // file.
  if (storage_->type->kind == Datatype::Kind::variable_string && !storage_->is_complete()) {
    const auto stored =
        storage_->unwritten.amount == Unwritten::Amount::all ? kNeverWritten : read_stored(origin);
    const char* text = storage_->fill_text.c_str();
    if (stored && stored->empty())
      return present_converted(reinterpret_cast<const std::byte*>(&text), 1);
  }
  check_chunk(origin);
  check_source_chunks();
  // Where nothing was written, the library may leave the buffer as it is.
  std::byte* records = zeros(records_per_chunk_ * storage_->type->size);

  const LibraryLock lock;
  const Id type(H5Dget_type(dataset()), kAction);
  const Id in_file(H5Dget_space(dataset()), kAction);
  const Id in_memory(
      H5Screate_simple(static_cast<int>(origin.size()), to_sizes(storage_->chunk).data(), nullptr),
      kAction);
  if (!origin.empty()) {
    const Sizes extent = to_sizes(extent_at(origin));
    check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, to_sizes(origin).data(), nullptr,
                              extent.data(), nullptr),
          kAction);
    check(H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, Sizes(origin.size()).data(), nullptr,
                              extent.data(), nullptr),
          kAction);
  }
  const auto read = [&](hid_t transfer) {
    check(H5Dread(dataset(), type, in_memory, in_file, transfer, records), kAction);
  };
  if (!storage_->type->is_indirect()) {
    read(H5P_DEFAULT);
    return present(records, records_per_chunk_);
  }
  const InputFile& input = *storage_->file->input();
  const Watchdog watchdog(input, Watchdog::seconds_for(input, records_per_chunk_));
  read(transfer_for(storage_->type->size));
  const Reclaimer reclaimer{type, in_memory, records};
  present_converted(records, records_per_chunk_);
}

void ChunkReader::present_fill() {
  if (!storage_->fill.empty()) return present(storage_->fill.data(), 1);
  if (!field_.as_stored) return present_converted(zeros(storage_->type->size), 1);
  // A record may hold a huge array, for which one element will do.
  chunk_.elements = zeros(element_size());
  set_strides(1, 0, Shape(field_.shape.size(), 0));
}

std::byte* ChunkReader::zeros(std::size_t count) {
  return static_cast<std::byte*>(std::memset(buffer_.take(count).data(), 0, count));
}

void ChunkReader::present(const std::byte* records, std::uint64_t count) {
  if (!field_.as_stored) return present_converted(records, count);
  chunk_.elements = records + field_.offset;
  set_strides(count, storage_->type->size, field_.strides);
}

void ChunkReader::present_converted(const std::byte* records, std::uint64_t count) {
  FieldValues values = extract_field(field_, *storage_->file, records, storage_->type->size, count);
  if (field_.type->dtype == DType::text) {
    chunk_.texts = std::make_shared<FieldValues>(std::move(values));
    views_.assign(chunk_.texts->texts.begin(), chunk_.texts->texts.end());
    chunk_.elements = reinterpret_cast<const std::byte*>(views_.data());
  } else {
    numbers_ = std::move(values.numbers);
    chunk_.elements = numbers_.data();
  }
  set_strides(count, element_count(field_.shape) * element_size(),
              dense_strides(field_.shape, element_size()));
}

// A single record stands for the whole chunk.
void ChunkReader::set_strides(std::uint64_t count, std::uint64_t record_size,
                              const Shape& field_strides) {
  chunk_.strides = dense_strides(storage_->chunk, count == 1 ? 0 : record_size);
  chunk_.strides.insert(chunk_.strides.end(), field_strides.begin(), field_strides.end());
}

}  // namespace repdiff::hdf5
