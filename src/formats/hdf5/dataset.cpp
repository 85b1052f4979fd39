#include "formats/hdf5/dataset.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/hdf5/chunk_cursor.h"
#include "formats/io/flat_cursor.h"

namespace repdiff::hdf5 {
namespace {

using Route = Storage::Route;

// The nanoseconds that it takes to produce one element of `field`.
double decode_cost(const Storage& storage, const Field& field) {
  double per_byte = storage.route == Route::library ? 0.5 : 0.1;
  for (const Filter& filter : storage.pipeline) {
    per_byte += filter.id == Filter::kShuffle ? 0.05 : filter.id == Filter::kSzip ? 3 : 1;
  }
  const double per_chunk = storage.route == Route::library ? 15000 : 1500;
  const double per_record = per_byte * static_cast<double>(storage.type->size) +
                            per_chunk / static_cast<double>(element_count(storage.chunk));
  return per_record / static_cast<double>(element_count(field.shape)) + (field.as_stored ? 0 : 40);
}

// All that decides which values the stored chunks stand for, besides the Encoding and the shape.
std::string storage_key(const Storage& storage, const Field& field) {
  const auto* fill = reinterpret_cast<const unsigned char*>(storage.fill.data());
  std::string key = fmt::format("HDF5 chunks {} edges {} records {} field {}+{} fill {:02x}",
                                shape_text(storage.chunk), storage.filters_edges,
                                storage.type->size, field.offset, shape_text(field.strides),
                                fmt::join(fill, fill + storage.fill.size(), ""));
  for (const Filter& filter : storage.pipeline) {
    key += fmt::format(" filter {}({})", filter.id, fmt::join(filter.parameters, ","));
  }
  return key;
}

bool has_storage_key(const Storage& storage, const Field& field) {
  if (!field.as_stored || storage.type->is_indirect()) return false;
  const auto may_be_cut_short = [](const Filter& filter) {
    return filter.parameters.size() == Filter::kMaxParameters;
  };
  return (!storage.pipeline.empty() || !storage.is_complete()) &&
         std::none_of(storage.pipeline.begin(), storage.pipeline.end(), may_be_cut_short);
}

void attach_flat(const Storage& storage, const Field& field, Variable& variable) {
  FlatLayout layout{storage.offset + field.offset, dense_strides(storage.shape, storage.type->size),
                    field.type->size};
  layout.strides.insert(layout.strides.end(), field.strides.begin(), field.strides.end());
  // Holding the HDF5 file puts off closing it, which a program about to exit can then skip.
  variable.open = [file = storage.file, layout = std::move(layout)] {
    return open_flat(reader_of(file->input()), layout);
  };
}

void attach_chunks(const std::shared_ptr<const Storage>& storage, const Field& field,
                   Variable& variable) {
  variable.open = [storage, field] { return open_chunks(storage, field); };
  if (element_count(storage->shape) == 0) return;
  if (storage->route != Route::unwritten) {
    variable.chunk_shape = storage->chunk;
    variable.chunk_shape.insert(variable.chunk_shape.end(), field.shape.begin(), field.shape.end());
    for (std::size_t axis = 0; axis < variable.chunk_shape.size(); ++axis) {
      variable.chunk_shape[axis] = std::min(variable.chunk_shape[axis], variable.shape[axis]);
    }
    variable.decode_cost = decode_cost(*storage, field);
    variable.holds_chunks = !storage->streams_chunks(field);
  }
  if (has_storage_key(*storage, field)) {
    variable.storage_key = storage_key(*storage, field);
    variable.stored_pieces =
        storage->route == Route::unwritten
            ? 1
            : element_count(storage->chunk_grid()) * storage->pieces_per_chunk();
    if (storage->route == Route::unwritten) variable.storage_key += " never written";
  }
}

std::shared_ptr<const Datatype> byte_type() {
  auto type = std::make_shared<Datatype>();
  type->kind = Datatype::Kind::number;
  type->size = type->number.size = 1;
  type->number.bits = {0, 8};
  type->dtype = DType::u8;
  return type;
}

}  // namespace

void add_variables(Storage storage, Object& object) {
  object.holds_characters = storage.type->kind == Datatype::Kind::string && storage.type->size == 1;
  if (object.holds_characters) storage.type = byte_type();
  object.unwritten = storage.unwritten;

  const auto shared = std::make_shared<const Storage>(std::move(storage));
  // Each element that has to be converted takes as long as this many bytes that need not be.
  constexpr double kConversionBytes = 128;
  const double unwritten_records =
      shared->unwritten.bytes / static_cast<double>(shared->type->size);
  for (const Field& field : fields_of(shared->type)) {
    Variable variable = describe_field(field, object.path, shared->shape);
    variable.sources = shared->sources;
    if (shared->file->is_referenced()) variable.sources.push_back(shared->file->input()->path());
    if (shared->route == Route::contiguous && field.as_stored) {
      attach_flat(*shared, field, variable);
    } else {
      attach_chunks(shared, field, variable);
    }
    if (!field.as_stored) {
      object.unwritten.bytes +=
          unwritten_records * static_cast<double>(element_count(field.shape)) * kConversionBytes;
    }
    object.variables.push_back(std::move(variable));
  }
}

}  // namespace repdiff::hdf5
