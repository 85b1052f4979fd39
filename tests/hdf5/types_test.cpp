// Every class of HDF5 type.
#include <array>
#include <cmath>
#include <cstring>
#include <random>

#include "hdf5/writer.h"
#include "support/catch.h"
#include "support/read.h"
#include "support/scratch.h"

namespace repdiff::test {
namespace {

using Values = std::vector<double>;
using Texts = std::vector<std::string>;

Id float_type(std::size_t size, std::size_t exponent_bits, std::size_t mantissa_bits,
              bool implied_bit = true) {
  Id type = own(H5Tcopy(H5T_IEEE_F64LE));
  ok(H5Tset_size(type, 16));
  ok(H5Tset_precision(type, 128));
  ok(H5Tset_fields(type, exponent_bits + mantissa_bits, mantissa_bits, exponent_bits, 0,
                   mantissa_bits));
  ok(H5Tset_precision(type, 1 + exponent_bits + mantissa_bits));
  ok(H5Tset_size(type, size));
  ok(H5Tset_ebias(type, (std::size_t{1} << (exponent_bits - 1)) - 1));
  ok(H5Tset_norm(type, implied_bit ? H5T_NORM_IMPLIED : H5T_NORM_NONE));
  return type;
}

Id integer_type(hid_t base, std::size_t size, std::size_t precision, std::size_t offset) {
  Id type = own(H5Tcopy(base));
  ok(H5Tset_size(type, size));
  ok(H5Tset_precision(type, precision));
  ok(H5Tset_offset(type, offset));
  return type;
}

// The same values, stored contiguously and in shuffled, deflated chunks.
Dataset both_layouts(const Scratch& scratch, hid_t type, hsize_t count, const void* values) {
  {
    const Id file = create_file(scratch.path("a.h5"));
    const Id properties = chunked({std::min<hsize_t>(count, 2 + count / 7)});
    ok(H5Pset_shuffle(properties));
    ok(H5Pset_deflate(properties, 1));
    add_dataset(file, "chunked", type, {count}, values, properties);
    add_dataset(file, "flat", type, {count}, values);
  }
  return read_back(scratch.path("a.h5"));
}

Texts texts_of(hid_t type, hsize_t count, const void* values) {
  const Dataset dataset = both_layouts(Scratch(), type, count, values);
  Texts texts = read_texts(variable_named(dataset, "flat"));
  CHECK(read_texts(variable_named(dataset, "chunked")) == texts);
  return texts;
}

TEST_CASE("unusual numbers are widened as the library widens them") {
  const auto check_random_bits = [](hid_t type, DType expected_type) {
    CAPTURE(name_of(expected_type), H5Tget_size(type));
    const Scratch scratch;
    std::mt19937_64 random(1);
    std::vector<std::uint64_t> bits(4000);
    for (std::uint64_t& word : bits) word = random();
    const Dataset dataset = both_layouts(scratch, type, bits.size(), bits.data());
    const Values expected = library_values(scratch.path("a.h5"), "flat");
    for (const Variable& variable : dataset.variables) {
      CHECK(variable.dtype == expected_type);
      CHECK(same_values(read_values(variable), expected));
      CHECK(random_boxes_agree(variable, expected, 5));
    }
  };
  check_random_bits(float_type(2, 5, 10), DType::f16);
  check_random_bits(float_type(2, 8, 7), DType::bf16);
  check_random_bits(float_type(3, 7, 16), DType::f32);
  check_random_bits(float_type(3, 8, 15), DType::f32);
  check_random_bits(float_type(4, 9, 22), DType::f64);
  check_random_bits(integer_type(H5T_STD_I32BE, 3, 24, 0), DType::i32);
  check_random_bits(integer_type(H5T_STD_I32LE, 4, 11, 5), DType::i16);
  check_random_bits(integer_type(H5T_STD_U64LE, 7, 41, 9), DType::u64);
}

TEST_CASE("x87 long doubles become binary128 exactly") {
  // Both as the low word and then the high one. Padding follows the x87 sign bit.
  using Words = std::array<std::uint64_t, 2>;
  const std::vector<std::pair<Words, Words>> cases = {
      {{0x8000000000000001, 0xabcd00003fff},
       {0x0002000000000000, 0x3fff000000000000}},                                // 1 + 2^-63
      {{0xffffffffffffffff, 0xfffe}, {0xfffe000000000000, 0xfffeffffffffffff}},  // the lowest
      {{1, 0}, {0x0002000000000000, 0}},                        // the least above zero
      {{0, 0x8000}, {0, 0x8000000000000000}},                   // -0
      {{0x8000000000000000, 0x7fff}, {0, 0x7fff000000000000}},  // infinity
      {{0xc000000000000000, 0x7fff}, {0, 0x7fff800000000000}},  // NaN
  };
  for (const auto& [stored, expected] : cases) {
    for (const Variable& variable :
         both_layouts(Scratch(), float_type(16, 15, 64, false), 1, &stored).variables) {
      REQUIRE(variable.dtype == DType::f128);
      const auto cursor = variable.open();
      cursor->load(Box::whole(variable.shape));
      Words got{};
      std::memcpy(&got, cursor->next(1), sizeof got);
      CHECK(got == expected);
    }
  }
}

TEST_CASE("numbers that no type holds are compared by their bytes") {
  const std::array<std::uint64_t, 4> wide = {1, 0, 1, 2};
  CHECK(texts_of(integer_type(H5T_STD_U64LE, 16, 128, 0), 2, wide.data()) ==
        Texts{"0x01000000000000000000000000000000", "0x01000000000000000200000000000000"});
  CHECK(texts_of(float_type(1, 4, 3), 2, "\x7d\x7e") == Texts{"0x7d", "0x7e"});
}

TEST_CASE("each member of a compound is a variable, and arrays add axes") {
  struct Record {
    std::int16_t id;
    std::array<float, 6> grid;
    std::array<double, 2> z;
    const char* label;
  };
  std::vector<Record> records(40);
  Values ids, grids, imaginary;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const auto x = static_cast<float>(i);
    records[i] = {static_cast<std::int16_t>(i),
                  {x, x + 0.5F, 2, 3, 4, -x},
                  {1, x / 4},
                  i % 2 == 0 ? "even" : "odd"};
    ids.push_back(x);
    grids.insert(grids.end(), records[i].grid.begin(), records[i].grid.end());
    imaginary.push_back(x / 4);
  }
  const Id grid = own(H5Tarray_create2(H5T_NATIVE_FLOAT, 2, Sizes{2, 3}.data()));
  const Id complex = compound(16, {{"r", 0, H5T_NATIVE_DOUBLE}, {"i", 8, H5T_NATIVE_DOUBLE}});
  const Id type = compound(sizeof(Record), {{"id", offsetof(Record, id), H5T_NATIVE_INT16},
                                            {"grid", offsetof(Record, grid), grid},
                                            {"z", offsetof(Record, z), complex}});
  // A variable-length member sends all of them through the library.
  const bool with_label = GENERATE(false, true);
  if (with_label) ok(H5Tinsert(type, "label", offsetof(Record, label), string_type(H5T_VARIABLE)));

  const Dataset dataset = both_layouts(Scratch(), type, records.size(), records.data());
  CHECK(dataset.variables.size() == (with_label ? 10 : 8));
  for (const std::string name : {"flat", "chunked"}) {
    CHECK(variable_named(dataset, name + ".z.i").owner == name);
    CHECK(variable_named(dataset, name + ".grid").shape == Shape{40, 2, 3});
    CHECK(random_boxes_agree(variable_named(dataset, name + ".id"), ids, 10));
    CHECK(random_boxes_agree(variable_named(dataset, name + ".grid"), grids, 30));
    CHECK(random_boxes_agree(variable_named(dataset, name + ".z.i"), imaginary, 10));
    if (with_label) CHECK(read_texts(variable_named(dataset, name + ".label")).at(39) == "odd");
  }
}

#if H5_VERSION_GE(2, 0, 0)
TEST_CASE("native complex numbers are named like h5py's") {
  const Values values = {1, 2, 3, 4};
  const Dataset dataset = both_layouts(Scratch(), H5T_COMPLEX_IEEE_F64LE, 2, values.data());
  CHECK(read_values(variable_named(dataset, "flat.r")) == Values{1, 3});
  CHECK(read_values(variable_named(dataset, "chunked.i")) == Values{2, 4});
}
#endif

TEST_CASE("an enum is a category whose names must match") {
  const Id type = own(H5Tenum_create(H5T_STD_I16BE));
  ok(H5Tenum_insert(type, "sea", "\0\2"));
  ok(H5Tenum_insert(type, "land", "\0\1"));
  for (const Variable& variable : both_layouts(Scratch(), type, 2, "\0\2\0\7").variables) {
    CHECK(variable.role == Role::category);
    CHECK(meaning_text(variable) == R"(enum names="land"=1 "sea"=2)");
    CHECK(read_values(variable) == Values{2, 7});
  }
}

TEST_CASE("strings lose their padding and nothing else") {
  CHECK(texts_of(string_type(4), 2, "a\0xyabcd") == Texts{"a", "abcd"});
  CHECK(texts_of(string_type(4, H5T_STR_NULLPAD), 2, "a\0b\0c \0\0") ==
        Texts{std::string("a\0b", 3), "c "});
  CHECK(texts_of(string_type(4, H5T_STR_SPACEPAD), 2, " a      ") == Texts{" a", ""});
  CHECK(texts_of(string_type(1), 5, "abc\0\0") == Texts{"abc"});

  // More than a block, from many chunks.
  Texts many(20000);
  std::vector<const char*> pointers;
  for (std::string& text : many) {
    text = "a string too long for the small buffer " + std::to_string(pointers.size());
    pointers.push_back(text.c_str());
  }
  CHECK((texts_of(string_type(H5T_VARIABLE), many.size(), pointers.data()) == many));
}

TEST_CASE("sequences are text that differs whenever their values do") {
  std::array<float, 2> floats = {0.1F, -2};
  const std::array<hvl_t, 2> numbers = {{{2, floats.data()}, {0, nullptr}}};
  CHECK(texts_of(own(H5Tvlen_create(H5T_NATIVE_FLOAT)), 2, numbers.data()) ==
        Texts{"[0.10000000149011612, -2]", "[]"});

  std::array<const char*, 3> words = {"a", "b", R"(a", "b)"};
  const std::array<hvl_t, 2> lists = {{{2, words.data()}, {1, &words[2]}}};
  CHECK(texts_of(own(H5Tvlen_create(string_type(H5T_VARIABLE))), 2, lists.data()) ==
        Texts{R"(["a", "b"])", R"(["a\", \"b"])"});
}

TEST_CASE("references are compared by the path and region of their target") {
  const Scratch scratch;
  {
    const Id file = create_file(scratch.path("a.h5"), {.user_block = 512});
    add_dataset(create_group(file, "g"), "x", H5T_STD_I8LE, {9}, "123456789");
    std::array<hobj_ref_t, 3> objects{};
    ok(H5Rcreate(objects.data(), file, "g/x", H5R_OBJECT, -1));
    ok(H5Rcreate(&objects[1], file, "/", H5R_OBJECT, -1));
    add_dataset(file, "objects", H5T_STD_REF_OBJ, {3}, objects.data());
    add_attribute(file, "first", H5T_STD_REF_OBJ, {1}, objects.data());

    const Id points = space({9});
    ok(H5Sselect_elements(points, H5S_SELECT_SET, 2, Sizes{7, 2}.data()));
    hdset_reg_ref_t region;
    ok(H5Rcreate(&region, file, "g/x", H5R_DATASET_REGION, points));
    add_dataset(file, "region", H5T_STD_REF_DSETREG, {}, &region);
  }
  const Dataset dataset = read_back(scratch.path("a.h5"));
  CHECK(read_texts(variable_named(dataset, "objects")) == Texts{R"("/g/x")", R"("/")", "null"});
  CHECK(read_texts(variable_named(dataset, "@first")) == Texts{R"("/g/x")"});
  CHECK(read_texts(variable_named(dataset, "region")) == Texts{R"("/g/x"(points 7,2))"});
}

}  // namespace
}  // namespace repdiff::test
