// What is read of a file's structure without the library, against the library.
#include <algorithm>
#include <numeric>
#include <random>

#include "formats/hdf5/chunk_tree.h"
#include "formats/hdf5/header_cache.h"
#include "hdf5/writer.h"
#include "support/catch.h"
#include "support/read.h"
#include "support/scratch.h"

namespace repdiff::test {
namespace {

using Values = std::vector<double>;

haddr_t address_of(hid_t object) {
  H5O_info_t info;
  ok(H5Oget_info2(object, &info, H5O_INFO_BASIC));
  return info.addr;
}

TEST_CASE("a deep tree with gaps gives the library's places, under either kind of header") {
  const Scratch scratch;
  const std::string path = scratch.path("a.h5");
  const bool tracks_order = GENERATE(false, true);
  const Shape grid = {9, 7, 5};
  {
    const Id creation = own(H5Pcreate(H5P_FILE_CREATE));
    ok(H5Pset_istore_k(creation, 2));
    const Id file = own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT));
    const Id properties = chunked({2, 1, 3});
    ok(H5Pset_deflate(properties, 1));
    if (tracks_order) ok(H5Pset_attr_creation_order(properties, H5P_CRT_ORDER_TRACKED));
    const Id dataset = add_dataset(file, "x", H5T_STD_U8LE, {18, 7, 15}, nullptr, properties);
    std::mt19937 random(1);
    for (int i = 0; i < 400; ++i) {
      const Sizes origin = {random() % 9 * 2, random() % 7, random() % 5 * 3};
      // A chunk that is written again in the same size would keep its mask.
      const std::string stored(1 + i, 'x');
      ok(H5Dwrite_chunk(dataset, H5P_DEFAULT, random() % 2, origin.data(), stored.size(),
                        stored.data()));
      // These spread the header over several parts.
      if (i % 60 == 0) add_text_attribute(dataset, std::to_string(i), std::string(200, 'y'));
    }
  }
  const Id file = own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  const Id dataset = own(H5Dopen2(file, "x", H5P_DEFAULT));
  const InputFile input(path);
  const auto header = hdf5::read_object_header(input, address_of(dataset)).value();
  // From version 2 on, HDF5 writes the newer kind by default.
  CHECK(header.version == (tracks_order || H5_VERS_MAJOR >= 2 ? 2 : 1));
  constexpr std::uint16_t kAttribute = 12;
  CHECK(std::ranges::count(header.messages, kAttribute, &hdf5::ObjectHeader::Message::type) == 7);
  CHECK_FALSE(hdf5::chunk_tree_root(header, {2, 1, 4}));
  hdf5::ChunkTree tree(input, hdf5::chunk_tree_root(header, {2, 1, 3}).value(), 3);
  hsize_t written = 0;
  ok(H5Dget_num_chunks(dataset, own(H5Dget_space(dataset)), &written));
  CHECK(tree.count() == written);
  for (std::uint64_t i = 0; i < element_count(grid); ++i) {
    const Shape at = unravel(i * 101 % element_count(grid), grid);
    const Shape origin = {at[0] * 2, at[1], at[2] * 3};
    unsigned skipped = 0;
    haddr_t address = HADDR_UNDEF;
    hsize_t size = 0;
    ok(H5Dget_chunk_info_by_coord(dataset, hdf5::to_sizes(origin).data(), &skipped, &address,
                                  &size));
    const auto location = tree.find(origin);
    REQUIRE(location.has_value() == (size > 0));
    if (!location) continue;
    REQUIRE(location->address == address);
    REQUIRE(location->size == size);
    REQUIRE(location->skipped_filters == skipped);
  }
}

TEST_CASE("datasets that look alike keep their own types, shapes, attributes and values") {
  const Scratch scratch;
  const std::string path = scratch.path("a.h5");
  const FileOptions options =
      GENERATE(FileOptions{0, false}, FileOptions{512, false}, FileOptions{0, true});
  constexpr int kCount = 48;
  const auto shape_for = [](int i) { return i % 2 == 0 ? Sizes{2, 3} : Sizes{3, 2}; };
  const auto units_for = [](int i) { return i / 6 % 2 == 0 ? "m" : "s"; };
  const std::array types = {H5T_IEEE_F32LE, H5T_IEEE_F32BE, H5T_STD_I32LE};
  {
    const Id file = create_file(path, options);
    for (int i = 0; i < kCount; ++i) {
      const Id dataset = add_dataset(file, std::to_string(i), types[i % 3], shape_for(i), nullptr);
      add_text_attribute(dataset, "units", units_for(i));
      Values values(6);
      std::iota(values.begin(), values.end(), 10 * i);
      if (i != 37) write_box(dataset, {0, 0}, shape_for(i), values);
    }
  }
  const Dataset dataset = read_back(path);
  for (int i = 0; i < kCount; ++i) {
    const Variable& variable = variable_named(dataset, std::to_string(i));
    REQUIRE(hdf5::to_sizes(variable.shape) == shape_for(i));
    REQUIRE(meaning_text(variable) == std::string("units=") + units_for(i));
    REQUIRE(read_values(variable) == library_values(path, variable.name));
  }

  const auto file = std::make_shared<hdf5::File>(std::make_shared<InputFile>(path));
  const Id first = own(H5Dopen2(file->id(), "0", H5P_DEFAULT));
  const Id second = own(H5Dopen2(file->id(), "12", H5P_DEFAULT));
  hdf5::HeaderCache header_cache;
  CHECK_FALSE(header_cache.find(*file, address_of(first)));
  header_cache.remember(hdf5::inspect_storage(file, address_of(first), first), {});
  CHECK(header_cache.find(*file, address_of(second)).has_value() ==
        (options.user_block == 0 && !options.latest_format));
}

}  // namespace
}  // namespace repdiff::test
