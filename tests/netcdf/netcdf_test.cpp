#include "formats/netcdf/netcdf.h"

#include <netcdf.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <random>

#include "formats/hdf5/library.h"
#include "formats/hdf5/walk.h"
#include "formats/netcdf/declarations.h"
#include "netcdf/reference.h"
#include "support/catch.h"
#include "support/read.h"
#include "support/scratch.h"

namespace repdiff::test {
namespace {

using Values = std::vector<double>;
using Texts = std::vector<std::string>;
using Mask = std::vector<bool>;
using Counts = std::vector<std::size_t>;

constexpr int kClassic = 0;

// Defines and writes in any order.
class Writer {
 public:
  Writer(const std::string& path, int format) { nc_ok(nc_create(path.c_str(), format, &file)); }
  ~Writer() { nc_close(file); }

  int dimension(const std::string& name, std::size_t length) const {
    int id = 0;
    nc_redef(file);
    nc_ok(nc_def_dim(file, name.c_str(), length, &id));
    return id;
  }

  int variable(const std::string& name, nc_type type, const std::vector<int>& dimensions) const {
    int id = 0;
    nc_redef(file);
    nc_ok(nc_def_var(file, name.c_str(), type, static_cast<int>(dimensions.size()),
                     dimensions.data(), &id));
    return id;
  }

  void numbers(int id, const char* name, nc_type type, const Values& values) const {
    nc_ok(nc_put_att_double(file, id, name, type, values.size(), values.data()));
  }

  void text(int id, const char* name, std::string_view text) const {
    nc_ok(nc_put_att_text(file, id, name, text.size(), text.data()));
  }

  void put_raw(int id, const Counts& count, const void* values) const {
    nc_enddef(file);
    nc_ok(nc_put_vara(file, id, Counts(count.size()).data(), count.data(), values));
  }

  void put(int id, const Counts& count, const Values& values) const {
    nc_enddef(file);
    nc_ok(nc_put_vara_double(file, id, Counts(count.size()).data(), count.data(), values.data()));
  }

  int file = 0;
};

void write_random_file(const std::string& path, int format, std::mt19937_64& random) {
  const Writer writer(path, format);
  const Counts lengths = {random() % 5, 1 + random() % 7, 1 + random() % 30, 1 + random() % 3};
  for (std::size_t i = 0; i < lengths.size(); ++i)
    writer.dimension("d" + std::to_string(i), i == 0 ? NC_UNLIMITED : lengths[i]);
  writer.text(NC_GLOBAL, "history", std::string(random() % 40000, 'h'));
  const std::uint64_t types =
      format == NC_64BIT_DATA || format == NC_NETCDF4 ? NC_UINT64 : NC_DOUBLE;
  for (std::uint64_t n = 1 + random() % 5; n > 0; --n) {
    std::vector<int> dimensions;
    Counts count;
    for (int dimension = 0; dimension < 4; ++dimension) {
      if (random() % 2 == 0) continue;
      dimensions.push_back(dimension);
      // Some record variables stop early.
      count.push_back(dimension == 0 ? random() % (lengths[0] + 1) : lengths[dimension]);
    }
    const auto type = static_cast<nc_type>(1 + random() % types);
    const int id = writer.variable("v" + std::to_string(n), type, dimensions);
    writer.numbers(id, "weights", NC_SHORT, Values(1 + random() % 3, 7));
    if (format == NC_NETCDF4 && !count.empty()) {
      if (type != NC_CHAR && random() % 2 == 0)
        nc_ok(nc_def_var_endian(writer.file, id, NC_ENDIAN_BIG));
      if (random() % 2 == 0) nc_ok(nc_def_var_deflate(writer.file, id, 1, 1, 1));
      if (random() % 4 == 0) nc_ok(nc_def_var_fletcher32(writer.file, id, 1));
    }
    std::vector<std::uint64_t> bits(element_count({count.begin(), count.end()}) + 1);
    for (std::uint64_t& word : bits) word = random();
    writer.put_raw(id, count, bits.data());
  }
}

struct Convention {
  const char* name;
  nc_type type;
  Values values;
};

// One variable "x" with the given numeric attributes.
Dataset with_attributes(int format, nc_type type, const Values& values,
                        const std::vector<Convention>& attributes, bool is_unsigned = false) {
  const Scratch scratch;
  {
    const Writer writer(scratch.path("a.nc"), format);
    const int id = writer.variable("x", type, {writer.dimension("n", values.size())});
    for (const Convention& attribute : attributes)
      writer.numbers(id, attribute.name, attribute.type, attribute.values);
    if (is_unsigned) writer.text(id, "_Unsigned", "true");
    writer.put(id, {values.size()}, values);
  }
  return read_file(scratch.path("a.nc"));
}

TEST_CASE("random files of every kind read as through NetCDF-C") {
  const int format = GENERATE(as<int>(), kClassic, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4);
  const Scratch scratch;
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(format, seed);
    std::mt19937_64 random(seed);
    write_random_file(scratch.path("a.nc"), format, random);
    REQUIRE(is_netcdf(InputFile(scratch.path("a.nc"))));
    REQUIRE_THAT(disagreement_with_library(scratch.path("a.nc")), Catch::Matchers::Equals(""));
  }
}

TEST_CASE("a classic file that is cut anywhere is refused") {
  const int format = GENERATE(as<int>(), kClassic, NC_64BIT_OFFSET, NC_64BIT_DATA);
  const Scratch scratch;
  {
    const Writer writer(scratch.path("a.nc"), format);
    const int time = writer.dimension("time", NC_UNLIMITED);
    const int odd = writer.variable("odd", NC_SHORT, {time});
    writer.put(writer.variable("last", NC_FLOAT, {time}), {3}, {0, 0, 0});
    writer.put(odd, {3}, {1, 2, 3});
  }
  std::string bytes = file_bytes(scratch.path("a.nc"));
  for (std::size_t size = 4; size < bytes.size(); ++size) {
    REQUIRE_THROWS_WITH(read_file(scratch.write("cut.nc", bytes.substr(0, size))),
                        mentions("truncated"));
  }

  const std::size_t count_size = format == NC_64BIT_DATA ? 8 : 4;
  bytes[3 + count_size] = 1;
  const Dataset stale = read_file(scratch.write("stale.nc", bytes));
  CHECK_THAT(stale.notes.at(0), mentions("16 bytes from byte"));
  CHECK(read_file(scratch.write("part.nc", bytes.substr(0, bytes.size() - 12))).variables.size() ==
        3);
  CHECK(variable_named(stale, "(uncounted records)").shape == Shape{16});
  const std::string padded = file_bytes(scratch.path("a.nc")) + std::string(100, '\0');
  CHECK(read_file(scratch.write("padded.nc", padded)).variables.size() == 2);
  bytes.replace(4, count_size, count_size, '\xff');
  CHECK_THROWS_WITH(read_file(scratch.write("open.nc", bytes)), mentions("never closed"));
}

TEST_CASE("fill and missing values mask exactly what equals them") {
  const int format = GENERATE(as<int>(), kClassic, NC_NETCDF4);
  const auto mask = [&](nc_type type, const Values& values,
                        const std::vector<Convention>& attributes) {
    const Dataset dataset = with_attributes(format, type, values, attributes);
    CHECK(std::ranges::count(dataset.variables, "", &Variable::owner) == 1);
    return read_mask(dataset.variables.at(0));
  };
  CHECK(mask(NC_FLOAT, {NC_FILL_FLOAT, 1}, {}) == Mask{true, false});
  CHECK(mask(NC_BYTE, {NC_FILL_BYTE, 1}, {}) == Mask{false, false});
  CHECK(mask(NC_SHORT, {NC_FILL_SHORT, -1}, {{"_FillValue", NC_SHORT, {-1}}}) == Mask{false, true});
  CHECK(mask(NC_DOUBLE, {0.0, -0.0, 1}, {{"_FillValue", NC_DOUBLE, {0}}}) ==
        Mask{true, true, false});
  CHECK(mask(NC_FLOAT, {-NAN, 1}, {{"_FillValue", NC_FLOAT, {NAN}}}) == Mask{true, false});
  CHECK(mask(NC_INT, {-9, 2, 3, NC_FILL_INT}, {{"missing_value", NC_DOUBLE, {-9, 2.5, 3}}}) ==
        Mask{true, false, true, true});
  CHECK(mask(NC_FLOAT, {1e20, -999}, {{"missing_value", NC_DOUBLE, {1e20, -999}}}) ==
        Mask{false, true});
  CHECK(mask(NC_BYTE, {1, -1}, {{"missing_value", NC_INT, {257, 255}}}) == Mask{false, false});
  CHECK(mask(NC_INT, {5, 50}, {{"valid_range", NC_INT, {0, 9}}}) == Mask{false, false});
}

TEST_CASE("packing and _Unsigned give physical values") {
  const int format = GENERATE(as<int>(), kClassic, NC_NETCDF4);
  const Variable packed = with_attributes(format, NC_SHORT, {-2, -1, 3},
                                          {{"scale_factor", NC_FLOAT, {-0.1}},
                                           {"add_offset", NC_DOUBLE, {7}},
                                           {"_FillValue", NC_SHORT, {-1}}},
                                          true)
                              .variables.at(0);
  const double scale = -0.1F;
  CHECK(same_values(read_values(packed), {65534 * scale + 7, NAN, 3 * scale + 7}));
  CHECK((packed.dtype == DType::f64 && packed.step == -scale));

  const Variable scaled =
      with_attributes(format, NC_FLOAT, {3}, {{"scale_factor", NC_FLOAT, {2}}}).variables.at(0);
  CHECK(read_values(scaled) == Values{6});
  CHECK((scaled.dtype == DType::f32 && scaled.step == 0));

  const Variable neutral =
      with_attributes(format, NC_INT, {3}, {{"scale_factor", NC_FLOAT, {1}}}).variables.at(0);
  CHECK((neutral.dtype == DType::i32 && !neutral.encoding.packed));

  const Dataset unusable =
      with_attributes(format, NC_INT, {3}, {{"scale_factor", NC_FLOAT, {2, 4}}});
  CHECK(read_values(variable_named(unusable, "x")) == Values{3});
  CHECK(read_values(variable_named(unusable, "x@scale_factor")) == Values{2, 4});
  CHECK_THAT(
      with_attributes(format, NC_INT, {3}, {{"add_offset", NC_FLOAT, {NAN}}}).variables.at(0).error,
      mentions("add_offset"));
}

TEST_CASE("structure and metadata are the same in every container") {
  const int format = GENERATE(as<int>(), kClassic, NC_NETCDF4, NC_NETCDF4 | NC_CLASSIC_MODEL);
  const Scratch scratch;
  {
    const Writer writer(scratch.path("a.nc"), format);
    const int time = writer.dimension("time", NC_UNLIMITED);
    const int chars = writer.dimension("chars", 4);
    writer.numbers(NC_GLOBAL, "dt", NC_FLOAT, {60});
    writer.text(writer.variable("time", NC_INT, {time}), "bounds", "edges");
    writer.variable("edges", NC_INT, {time, chars});
    writer.text(writer.variable("kind", NC_FLOAT, {time}), "flag_meanings",
                std::string_view("sea land\0", 9));
    writer.put(writer.variable("chars", NC_INT, {time}), {1}, {5});
    writer.put_raw(writer.variable("names", NC_CHAR, {time, chars}), {2, 4}, "ab\0\0cdef");
    writer.put_raw(writer.variable("date_written", NC_CHAR, {time, chars}), {2, 4}, "1/1\0002/1\0");
  }
  const Dataset dataset = read_file(scratch.path("a.nc"));
  CHECK(dataset.format == "NetCDF");
  CHECK(dataset.variables.size() == 6);
  CHECK(variable_named(dataset, "@dt").shape.empty());
  CHECK(variable_named(dataset, "time").role == Role::coordinate);
  CHECK(variable_named(dataset, "edges").role == Role::coordinate);
  CHECK(variable_named(dataset, "edges").dimensions == Texts{"time", "chars"});
  CHECK(variable_named(dataset, "kind").role == Role::category);
  CHECK(variable_named(dataset, "kind").required_attributes->at(0).text == "sea land");
  CHECK(variable_named(dataset, "chars").role == Role::data);
  CHECK(same_values(read_values(variable_named(dataset, "chars")), {5, NAN}));
  CHECK(read_texts(variable_named(dataset, "names")) == Texts{"ab", "cdef"});
  CHECK(variable_named(dataset, "names").dimensions == Texts{"time"});
  Texts provenance;
  for (const TextAttribute& property : dataset.attributes)
    provenance.push_back(property.name + "=" + property.text);
  std::sort(provenance.begin(), provenance.end());
  CHECK(provenance == Texts{"date_written=1/1 2/1", "time@bounds=edges"});
}

TEST_CASE("NetCDF-4 variables are padded along every unlimited dimension") {
  const Scratch scratch;
  {
    const Writer writer(scratch.path("a.nc"), NC_NETCDF4);
    const std::vector<int> both = {writer.dimension("y", NC_UNLIMITED),
                                   writer.dimension("x", NC_UNLIMITED)};
    writer.put(writer.variable("full", NC_INT, both), {3, 3}, Values(9, 1));
    const int corner = writer.variable("corner", NC_BYTE, both);
    writer.put(corner, {2, 2}, {1, 2, 3, 4});
    const std::array<const char*, 2> words = {"one", "two"};
    writer.put_raw(writer.variable("words", NC_STRING, both), {2, 1}, words.data());
    const int unfilled = writer.variable("unfilled", NC_INT, {writer.dimension("n", 2)});
    nc_ok(nc_def_var_fill(writer.file, unfilled, NC_NOFILL, nullptr));
  }
  const Dataset dataset = read_file(scratch.path("a.nc"));
  constexpr double kFill = NC_FILL_BYTE;
  CHECK(random_boxes_agree(variable_named(dataset, "corner"),
                           {1, 2, kFill, 3, 4, kFill, kFill, kFill, kFill}, 100));
  CHECK(read_texts(variable_named(dataset, "words")) ==
        Texts{"one", "", "", "two", "", "", "", "", ""});
  CHECK_THAT(variable_named(dataset, "unfilled").required_attributes->at(0).name,
             mentions("unwritten"));
}

TEST_CASE("NetCDF-4 has groups, types of its own, and datasets that NetCDF-C omits") {
  const Scratch scratch;
  const std::string path = scratch.path("a.nc");
  {
    Writer writer(path, NC_NETCDF4);
    const int root = writer.file;
    const int n = writer.dimension("n", 2);
    std::array<int, 4> numbers = {1, 2, 3, 4};
    nc_type type = NC_NAT;
    nc_ok(nc_def_grp(root, "g", &writer.file));
    nc_ok(nc_def_compound(writer.file, 8, "pair_t", &type));
    nc_ok(nc_insert_array_compound(writer.file, type, "both", 0, NC_INT, 1, &numbers[1]));
    writer.put_raw(writer.variable("pair", type, {n}), {2}, numbers.data());
    nc_ok(nc_def_enum(writer.file, NC_INT, "kind_t", &type));
    nc_ok(nc_insert_enum(writer.file, type, "one", numbers.data()));
    nc_ok(nc_insert_enum(writer.file, type, "two", &numbers[1]));
    writer.put_raw(writer.variable("kind", type, {n}), {2}, numbers.data());
    nc_ok(nc_def_vlen(writer.file, "list_t", NC_INT, &type));
    const std::array<nc_vlen_t, 2> lists = {{{1, numbers.data()}, {3, &numbers[1]}}};
    writer.put_raw(writer.variable("list", type, {n}), {2}, lists.data());
    writer.file = root;
  }
  {
    const hdf5::Id file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "open");
    const hdf5::Id scalar(H5Screate(H5S_SCALAR), "create");
    const hdf5::Id bits(
        H5Dcreate2(file, "bits", H5T_STD_B8LE, scalar, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
        "create");
    hdf5::check(H5Dwrite(bits, H5T_STD_B8LE, H5S_ALL, H5S_ALL, H5P_DEFAULT, "\5"), "write");
  }
  const Dataset dataset = read_file(path);
  CHECK(dataset.variables.size() == 4);
  CHECK(read_values(variable_named(dataset, "bits")) == Values{5});
  CHECK(read_values(variable_named(dataset, "g/pair.both")) == Values{1, 2, 3, 4});
  CHECK(variable_named(dataset, "g/pair.both").dimensions == Texts{"n", "axis1"});
  CHECK(variable_named(dataset, "g/kind").role == Role::category);
  CHECK(read_texts(variable_named(dataset, "g/list")) == Texts{"[1]", "[2, 3, 4]"});
}

TEST_CASE("dimensions are NetCDF-C's, whether or not the file records their identifiers") {
  const Scratch scratch;
  const std::string path = scratch.path("a.nc");
  {
    Writer writer(path, NC_NETCDF4);
    const int root = writer.file;
    const int time = writer.dimension("time", NC_UNLIMITED);
    const int outer = writer.dimension("n", 2);
    writer.put(writer.variable("time", NC_INT, {time}), {1}, {1});
    writer.put(writer.variable("square", NC_INT, {outer, outer}), {2, 2}, Values(4, 1));
    nc_ok(nc_def_grp(root, "g", &writer.file));
    const int inner = writer.dimension("n", 3);
    writer.put(writer.variable("n", NC_INT, {inner, outer}), {3, 2}, Values(6, 2));
    writer.put(writer.variable("long", NC_INT, {time, inner}), {4, 3}, Values(12, 3));
    writer.file = root;
  }
  // References to the scales serve instead, unless their lengths differ from the variable's.
  const std::string stripped = GENERATE("", "square", "g/long");
  if (!stripped.empty()) {
    const hdf5::Id file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "open");
    hdf5::check(H5Adelete_by_name(file, stripped.c_str(), "_Netcdf4Coordinates", H5P_DEFAULT),
                "delete");
  }
  CHECK(netcdf::recorded_declarations(hdf5::walk(std::make_shared<InputFile>(path)).objects)
            .has_value() == (stripped != "g/long"));
  CHECK_THAT(disagreement_with_library(path), Catch::Matchers::Equals(""));
}

TEST_CASE("a path that looks like a URL is a local file") {
  const Scratch scratch;
  {
    const Writer writer(scratch.path("a.nc"), kClassic);
    writer.put(writer.variable("x", NC_INT, {}), {}, {7});
  }
  const std::string bytes = file_bytes(scratch.path("a.nc"));
  std::filesystem::create_directory(scratch.path("file:"));
  scratch.write("file:/b.nc#mode=zarr", bytes);
  const auto previous = std::filesystem::current_path();
  std::filesystem::current_path(scratch.path(""));
  const auto input = std::make_shared<InputFile>("file:///b.nc#mode=zarr");
  std::filesystem::current_path(previous);
  CHECK(read_values(read_netcdf(input).variables.at(0)) == Values{7});
  CHECK(read_values(read_file(scratch.write("a\\b.nc", bytes)).variables.at(0)) == Values{7});
}

}  // namespace
}  // namespace repdiff::test
