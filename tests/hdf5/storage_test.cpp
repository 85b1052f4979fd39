// Layouts, chunk indexes and filters, against H5Dread.
#include <zstd.h>
#include <cfenv>

#include <atomic>
#include <cstring>
#include <numeric>
#include <random>
#include <thread>

#include "formats/hdf5/filters.h"
#include "formats/hdf5/hdf5.h"
#include "formats/io/serial_section.h"
#include "hdf5/writer.h"
#include "support/catch.h"
#include "support/read.h"
#include "support/scratch.h"

namespace repdiff::test {
namespace {

using hdf5::Filter;
using Values = std::vector<double>;
using Random = std::mt19937_64;

Values ramp(std::size_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

void add_random_filters(hid_t properties, hid_t type, const Sizes& chunk, Random& random) {
  const bool checksum_first = random() % 4 == 0;
  const std::uint64_t compressor = random() % 6;
  const bool szip = compressor == 0 && element_count({chunk.begin(), chunk.end()}) >= 16;
  const bool scaled = compressor == 1 && H5Tget_class(type) == H5T_INTEGER;
  if (checksum_first && !szip && !scaled) ok(H5Pset_fletcher32(properties));
  if (scaled) ok(H5Pset_scaleoffset(properties, H5Z_SO_INT, H5Z_SO_INT_MINBITS_DEFAULT));
  if (random() % 2 == 0) ok(H5Pset_shuffle(properties));
  if (szip)
    ok(H5Pset_szip(properties, random() % 2 == 0 ? H5_SZIP_NN_OPTION_MASK : H5_SZIP_EC_OPTION_MASK,
                   8 << random() % 2));
  if (compressor >= 3) ok(H5Pset_deflate(properties, 1));
  if (!checksum_first && random() % 4 == 0) ok(H5Pset_fletcher32(properties));
}

void write_random_dataset(const std::string& path, Random& random) {
  const FileOptions options{random() % 4 == 0 ? 1024U : 0U, random() % 2 == 0};
  const std::vector<hid_t> types = {H5T_STD_U8LE,   H5T_STD_I16LE,  H5T_STD_I32BE,  H5T_STD_I64LE,
                                    H5T_IEEE_F32LE, H5T_IEEE_F32BE, H5T_IEEE_F64LE, H5T_IEEE_F64BE};
  const hid_t type = types[random() % types.size()];
  const std::size_t rank = 1 + random() % 3;
  const std::uint64_t layout = random() % 8;
  const bool partly_written = random() % 4 == 0;
  Sizes shape, most, chunk, start, count;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    shape.push_back(1 + random() % (rank == 1 ? 3000 : rank == 2 ? 80 : 18));
    most.push_back(layout > 1 && random() % 3 == 0 ? H5S_UNLIMITED : shape.back());
    chunk.push_back(1 + random() % shape.back());
    start.push_back(partly_written ? random() % shape.back() : 0);
    count.push_back(shape.back() - start.back());
  }

  const Id properties = layout > 1 ? chunked(chunk) : own(H5Pcreate(H5P_DATASET_CREATE));
  if (layout == 0) ok(H5Pset_layout(properties, H5D_COMPACT));
  if (layout == 2) ok(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
  if (layout == 3 && options.latest_format)
    ok(H5Pset_chunk_opts(properties, H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS));
  if (layout > 2) add_random_filters(properties, type, chunk, random);
  const double fill = 77;
  ok(H5Pset_fill_value(properties, H5T_NATIVE_DOUBLE, &fill));

  Values values(element_count({count.begin(), count.end()}));
  const bool whole = H5Tget_class(type) == H5T_INTEGER;
  for (double& value : values)
    value = static_cast<double>(random() % (H5Tget_size(type) == 1 ? 20 : 3000)) / (whole ? 1 : 7);
  const Id file = create_file(path, options);
  write_box(
      own(H5Dcreate2(file, "x", type, space(shape, most), H5P_DEFAULT, properties, H5P_DEFAULT)),
      start, count, values);
}

// One chunk of 16-bit integers, stored as given.
Variable with_raw_chunk(const std::string& path, hid_t properties, hsize_t count,
                        std::string_view stored, std::uint32_t skipped = 0) {
  const hsize_t origin = 0;
  ok(H5Dwrite_chunk(
      add_dataset(create_file(path), "x", H5T_STD_U16LE, {count}, nullptr, properties), H5P_DEFAULT,
      skipped, &origin, stored.size(), stored.data()));
  return read_back(path).variables.at(0);
}

Id with_optional_filter(int id, hsize_t chunk) {
  Id properties = chunked({chunk});
  ok(H5Pset_filter(properties, id, H5Z_FLAG_OPTIONAL, 0, nullptr));
  return properties;
}

// How the library stores 1, 2, ... `count` as one chunk.
std::string stored_ramp(const std::string& path, hid_t properties, hsize_t count) {
  write_box(add_dataset(create_file(path), "x", H5T_STD_U16LE, {count}, nullptr, properties), {0},
            {count}, ramp(count));
  const Id file = own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  const Id dataset = own(H5Dopen2(file, "x", H5P_DEFAULT));
  std::string stored(H5Dget_storage_size(dataset), '\0');
  const hsize_t origin = 0;
  std::uint32_t skipped = 0;
  ok(H5Dread_chunk(dataset, H5P_DEFAULT, &origin, &skipped, stored.data()));
  return stored;
}

std::vector<std::string> stored_pieces(const Variable& variable) {
  std::vector<std::string> pieces;
  const auto cursor = variable.open();
  for (std::uint64_t piece = 0; piece < variable.stored_pieces; ++piece) {
    const auto bytes = cursor->stored(piece);
    if (!bytes) throw std::runtime_error("a piece is not to be had");
    pieces.emplace_back(reinterpret_cast<const char*>(bytes->data()), bytes->size());
  }
  return pieces;
}

TEST_CASE("random layouts, indexes and filters read as through H5Dread") {
  const Scratch scratch;
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::string path = scratch.path("random.h5");
    write_random_dataset(path, random);
    const Values expected = library_values(path, "x");
    REQUIRE(is_hdf5(InputFile(path)));
    const Variable variable = read_back(path).variables.at(0);
    REQUIRE(same_values(read_values(variable), expected));
    REQUIRE(random_boxes_agree(variable, expected, 6));
  }
}

TEST_CASE("large chunks are read from several threads at once") {
  const Scratch scratch;
  const std::string path = scratch.path("large.h5");
  const FileOptions options =
      GENERATE(FileOptions{0, false}, FileOptions{512, false}, FileOptions{0, true});
  const Sizes most = GENERATE(Sizes{300, H5S_UNLIMITED}, Sizes{H5S_UNLIMITED, H5S_UNLIMITED});
  const Values values = ramp(std::size_t{300} * 200);
  const Id properties = chunked({128, 90});
  ok(H5Pset_shuffle(properties));
  ok(H5Pset_deflate(properties, 1));
  write_box(own(H5Dcreate2(create_file(path, options), "x", H5T_IEEE_F64LE, space({300, 200}, most),
                           H5P_DEFAULT, properties, H5P_DEFAULT)),
            {0, 0}, {300, 200}, values);

  const Variable variable = read_back(path).variables.at(0);
  CHECK(variable.chunk_shape == Shape{128, 90});
  const auto locked_before = SerialSection::time_held();
  std::atomic<int> agreed = 0;
  std::array<std::thread, 4> threads;
  for (std::thread& thread : threads)
    thread = std::thread([&] { agreed += random_boxes_agree(variable, values, 6) ? 1 : 0; });
  for (std::thread& thread : threads) thread.join();
  CHECK(agreed == 4);
  const bool finds_chunks_alone = options.user_block == 0 && !options.latest_format;
  CHECK((SerialSection::time_held() == locked_before) == finds_chunks_alone);
}

TEST_CASE("a library's change to the arithmetic ends with the call") {
  {
    const SerialSection section;
    std::fesetround(FE_UPWARD);
  }
  volatile double tiny = 0x1p-60;
  const volatile double sum = 1 + tiny;
  std::fesetround(FE_TONEAREST);
  CHECK(sum == 1);
}

TEST_CASE("zstd and LZF need no plugin") {
  const Scratch scratch;
  const std::string plain("\1\0\2\0\1\0\2\0\1\0\2\0\1\0\2\0", 16);
  const Values expected = {1, 2, 1, 2, 1, 2, 1, 2};
  std::string zstd(100, '\0');
  zstd.resize(ZSTD_compress(zstd.data(), zstd.size(), plain.data(), plain.size(), 1));
  // Four literal bytes, then twelve copied from four back.
  const std::string lzf("\3\1\0\2\0\xe0\3\3", 8);
  for (const auto& [id, stored] : {std::pair(Filter::kZstd, zstd), std::pair(Filter::kLzf, lzf)}) {
    const Id properties = with_optional_filter(id, 8);
    CHECK(read_values(with_raw_chunk(scratch.path("a.h5"), properties, 8, stored)) == expected);
    CHECK(read_values(with_raw_chunk(scratch.path("a.h5"), properties, 8, plain, 1)) == expected);
    CHECK_THROWS_WITH(read_values(with_raw_chunk(scratch.path("a.h5"), properties, 8,
                                                 stored.substr(0, stored.size() - 3))),
                      mentions("damaged"));
  }
}

TEST_CASE("chunks that are short or fail their checksum are errors") {
  const Scratch scratch;
  const std::string path = scratch.path("a.h5");
  const Id properties = chunked({1001});
  std::string stored;
  SECTION("a whole deflate stream of too few values") {
    const Id shorter = chunked({1000});
    ok(H5Pset_deflate(shorter, 1));
    ok(H5Pset_deflate(properties, 1));
    stored = stored_ramp(path, shorter, 1000);
  }
  SECTION("half an szip stream") {
    ok(H5Pset_szip(properties, H5_SZIP_NN_OPTION_MASK, 16));
    stored = stored_ramp(path, properties, 1001);
    stored.resize(stored.size() / 2);
  }
  SECTION("one bit under a checksum") {
    ok(H5Pset_fletcher32(properties));
    stored = stored_ramp(path, properties, 1001);
    stored[100] ^= 1;
  }
  CHECK_THROWS_WITH(read_values(with_raw_chunk(path, properties, 1001, stored)),
                    mentions("damaged"));
}

TEST_CASE("other filters go through the library, and a missing one is named") {
  const Scratch scratch;
  const auto invert = [](unsigned, std::size_t, const unsigned*, std::size_t size, std::size_t*,
                         void** bytes) {
    for (std::byte& byte : std::span(static_cast<std::byte*>(*bytes), size)) byte = ~byte;
    return size;
  };
  const H5Z_class2_t plugin{H5Z_CLASS_T_VERS, 300, 1, 1, "invert", nullptr, nullptr, invert};
  ok(H5Zregister(&plugin));
  stored_ramp(scratch.path("a.h5"), with_optional_filter(300, 50), 50);
  CHECK(read_values(read_back(scratch.path("a.h5")).variables.at(0)) == ramp(50));
  ok(H5Zunregister(300));
  CHECK_THAT(read_back(scratch.path("a.h5")).variables.at(0).error,
             mentions("300 (invert) is not installed"));

  constexpr int kZfp = 32013;
  if (H5Zfilter_avail(kZfp) <= 0) {
    CHECK_THAT(with_raw_chunk(scratch.path("b.h5"), with_optional_filter(kZfp, 2), 2, "abcd").error,
               mentions("hdf5-filter-plugin-zfp-serial"));
  }
}

TEST_CASE("equal storage keys and pieces mean equal values") {
  const Scratch scratch;
  const auto write = [&](const char* name, double first, double fill, bool shuffle) {
    const Id properties = chunked({10});
    if (shuffle) ok(H5Pset_shuffle(properties));
    ok(H5Pset_deflate(properties, 1));
    ok(H5Pset_fill_value(properties, H5T_NATIVE_DOUBLE, &fill));
    write_box(add_dataset(create_file(scratch.path(name)), "x", H5T_IEEE_F64LE, {35}, nullptr,
                          properties),
              {9}, {2}, {first, 2});
    return read_back(scratch.path(name)).variables.at(0);
  };
  const Variable a = write("a", 1, 0, false);
  const Variable same = write("b", 1, 0, false);
  CHECK(a.stored_pieces == 4);
  CHECK(a.storage_key == same.storage_key);
  CHECK(stored_pieces(a) == stored_pieces(same));
  CHECK(stored_pieces(a) != stored_pieces(write("c", 5, 0, false)));
  CHECK(a.storage_key != write("d", 1, 9, false).storage_key);
  CHECK(a.storage_key != write("e", 1, 0, true).storage_key);

  const Id optional = with_optional_filter(Filter::kLzf, 2);
  CHECK(stored_pieces(with_raw_chunk(scratch.path("f"), optional, 2, "abcd", 0)) !=
        stored_pieces(with_raw_chunk(scratch.path("g"), optional, 2, "abcd", 1)));
}

TEST_CASE("unwritten data earns a note, and without a fill value never matches written data") {
  const Scratch scratch;
  {
    const Id file = create_file(scratch.path("a.h5"), {.user_block = 1024});
    add_dataset(file, "filled", H5T_IEEE_F64LE, {4}, nullptr);
    const Id never = chunked({2});
    ok(H5Pset_fill_time(never, H5D_FILL_TIME_NEVER));
    add_dataset(file, "none", H5T_IEEE_F64LE, {4}, nullptr, never);
    write_box(add_dataset(file, "part", H5T_IEEE_F64LE, {4}, nullptr, never), {0}, {2}, {1, 2});
  }
  const Dataset dataset = read_back(scratch.path("a.h5"));
  CHECK(dataset.notes ==
        std::vector<std::string>{"never written: filled, none", "only partly written: part"});
  CHECK(read_values(variable_named(dataset, "filled")) == Values(4));
  CHECK(meaning_text(variable_named(dataset, "filled")).empty());
  CHECK(read_values(variable_named(dataset, "part")) == Values{1, 2, 0, 0});
  CHECK_THAT(meaning_text(variable_named(dataset, "none")), mentions("unwritten"));
  CHECK_THAT(meaning_text(variable_named(dataset, "part")), mentions("unwritten"));
}

TEST_CASE("a tiny file that declares terabytes is refused, and a sparse one is read") {
  const Scratch scratch;
  {
    const Id file = create_file(scratch.path("a.h5"));
    add_dataset(file, "contiguous", H5T_IEEE_F64LE, {1 << 20, 1 << 20}, nullptr);
    write_box(add_dataset(file, "many chunks", H5T_STD_I8LE, {1 << 30}, nullptr, chunked({1})), {0},
              {1}, {1});
    const Id huge = own(H5Tarray_create2(H5T_IEEE_F64LE, 1, Sizes{1 << 24}.data()));
    add_dataset(file, "huge records", huge, {3}, nullptr);
    add_dataset(file, "strings", string_type(2), {hsize_t{1} << 33}, nullptr);
    write_box(
        add_dataset(file, "sparse", H5T_IEEE_F32LE, {50000, 50000}, nullptr, chunked({100, 100})),
        {40000, 7}, {1, 1}, {5});
  }
  const Dataset dataset = read_back(scratch.path("a.h5"));
  CHECK_THAT(variable_named(dataset, "contiguous").error, mentions("64 GiB"));
  CHECK_THAT(variable_named(dataset, "many chunks").error, mentions("chunks"));
  CHECK_THAT(variable_named(dataset, "strings").error, mentions("64 GiB"));
  CHECK(read_values(variable_named(dataset, "huge records"), {{1, 1 << 23}, {2, 2}}) == Values(4));
  CHECK(read_values(variable_named(dataset, "sparse"), {{39999, 7}, {2, 2}}) == Values{0, 0, 5, 0});
}

}  // namespace
}  // namespace repdiff::test
