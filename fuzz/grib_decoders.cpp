// The decoders that go around ecCodes. Seed it with small GRIB files of each packing.
#include <algorithm>
#include <cstdlib>

#include "formats/grib/cursor.h"
#include "formats/grib/framing.h"
#include "formats/grib/grid.h"
#include "grib_input.h"
#include "model/error.h"

namespace repdiff {
namespace {

constexpr std::uint64_t kMaxPoints = 1 << 16;

std::string read_from(Cursor& cursor, const grib::Storage& storage, std::uint64_t first,
                      std::size_t block_size) {
  std::string elements;
  cursor.load({{first}, {storage.points - first}});
  for (std::uint64_t at = first; at < storage.points; at += block_size) {
    const std::size_t count = std::min<std::uint64_t>(block_size, storage.points - at);
    elements.append(static_cast<const char*>(cursor.next(count)),
                    count * size_of(storage.encoding.type));
  }
  return elements;
}

// The values must not depend on where reading starts, nor on the size of the blocks.
void decode(const std::shared_ptr<const InputFile>& file, const grib::Field& field) {
  grib::HeaderReader reader(*file);
  const grib::Headers& headers = reader.read(field);
  const std::uint64_t points = element_count(grib::describe_grid(headers).shape);
  const grib::Storage storage = grib::plan_storage(headers, points);
  if (storage.decoder == grib::Decoder::library || points > kMaxPoints) return;
  const auto cursor = grib::open_field(
      std::make_shared<grib::Source>(grib::Source{file, field, {points}, storage}));
  for (std::uint64_t i = 0; i < grib::stored_pieces(storage); ++i) cursor->stored(i);
  const std::string whole = read_from(*cursor, storage, 0, Cursor::kMaxBlock);
  if (!whole.ends_with(read_from(*cursor, storage, points / 3, 61))) std::abort();
}

}  // namespace
}  // namespace repdiff

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace repdiff;
  const auto file = fuzz::file_holding(bytes, size);
  try {
    grib::for_each_field(*file, [&](const grib::Field& field) { decode(file, field); });
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
