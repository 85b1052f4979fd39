#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <future>

#include "grib/encoders.h"
#include "kernel/simd/simd.h"
#include "support/catch.h"
#include "support/read.h"

namespace repdiff::test {
namespace {

using Pack = void (*)(Message2&, std::size_t, Random&);

std::size_t marked(const Codes& marks) { return std::ranges::count(marks, 1U); }

Message2 random_message(Pack pack, Random& random, int longest_side = 70) {
  const int ni = 1 + static_cast<int>(random() % longest_side);
  const int nj = 1 + static_cast<int>(random() % longest_side);
  Message2 message(ni, nj);
  std::size_t values = static_cast<std::size_t>(ni) * nj;
  if (random() % 2 == 0) {
    const Codes marks = random_marks(values, random);
    message.mark(marks);
    values = marked(marks);
  }
  pack(message, values, random);
  return message;
}

// Returns whether a shortcut was taken.
bool check_against_eccodes(const std::string& bytes) {
  const Variable variable = read_bytes(bytes).variables.at(0);
  const std::vector<double> expected = eccodes_values(bytes);
  REQUIRE(same_values(read_values(variable), expected));
  REQUIRE(random_boxes_agree(variable, expected, 4));
  return variable.encoding.packed;
}

void check_random_messages(Pack pack, int count) {
  Random random(static_cast<unsigned>(count));
  int shortcuts = 0;
  for (int n = 0; n < count; ++n) {
    CAPTURE(n);
    shortcuts += check_against_eccodes(random_message(pack, random).bytes()) ? 1 : 0;
  }
  CHECK(shortcuts > count * 8 / 10);
}

std::vector<std::string> stored_of(const std::string& bytes) {
  const Variable variable = read_bytes(bytes).variables.at(0);
  std::vector<std::string> stored = {variable.storage_key};
  const auto cursor = variable.open();
  for (std::uint64_t i = 0; i < variable.stored_pieces; ++i) {
    const auto piece = cursor->stored(i).value_or(std::span<const std::byte>());
    stored.emplace_back(reinterpret_cast<const char*>(piece.data()), piece.size());
  }
  return stored;
}

TEST_CASE("simple and complex packing equal ecCodes bit for bit on every SIMD target") {
  int count = 120;
  for (const std::string& target : simd::targets()) {
    CAPTURE(target);
    REQUIRE(simd::use_target(target));
    check_random_messages(pack_simple, ++count);
    check_random_messages(pack_complex, count / 2);
  }
  simd::use_target(simd::targets().front());
}

TEST_CASE("CCSDS and PNG packing equal ecCodes bit for bit") {
  check_random_messages(pack_ccsds, 150);
  check_random_messages(pack_png, 100);
}

TEST_CASE("JPEG 2000 packing equals ecCodes bit for bit") {
  Random random(6);
  for (unsigned bits = 1; bits <= 22; ++bits) {
    CAPTURE(bits);
    Message2 message(40, 30);
    Codes marks(1200, 1);
    if (bits % 2 == 0) message.mark(marks = random_marks(marks.size(), random));
    message.pack(0, marked(marks), {-7.25, -3, 0}, bits, "",
                 packed_bits(random_codes(marked(marks), bits, random), bits));
    const std::string jpeg = eccodes_set(message.bytes(), {"packingType=grid_jpeg"});
    REQUIRE(eccodes_text(jpeg, "packingType") == "grid_jpeg");
    CHECK(check_against_eccodes(jpeg));
  }
}

TEST_CASE("fields larger than the read buffers equal ecCodes") {
  Random random(1);
  for (const Pack pack : {pack_simple, pack_ccsds, pack_png}) {
    Message2 message(800, 700);
    const Codes marks = random_marks(std::size_t{800} * 700, random);
    pack(message.mark(marks), marked(marks), random);
    CHECK(check_against_eccodes(message.bytes()));
  }
}

TEST_CASE("GRIB 1 simple packing equals ecCodes bit for bit") {
  Random random(2);
  for (unsigned n = 0; n < 99; ++n) {
    CAPTURE(n);
    const int ni = 9 + static_cast<int>(random() % 50);
    Message1 message(ni, 7);
    Codes marks(static_cast<std::size_t>(ni) * 7, 1);
    if (n % 2 == 1) message.mark(marks = random_marks(marks.size(), random));
    const auto reference = static_cast<std::uint32_t>((random() & 0x87ffffff) | 0x40000000);
    message.pack(random_codes(marked(marks), n % 33, random), n % 33, reference,
                 5 - static_cast<int>(n % 20));
    message.product.set(27, 2, static_cast<int>(n % 15) - 2);
    check_against_eccodes(message.bytes());
  }
}

TEST_CASE("the other packings equal ecCodes, and have a step if they are linear") {
  const std::string one = eccodes_sample("regular_ll_sfc_grib1");
  const std::string two = eccodes_sample("regular_ll_sfc_grib2");
  const std::string reduced = eccodes_sample("reduced_gg_pl_32_grib1");
  for (const std::string& linear : {eccodes_set(two, {"packingType=grid_jpeg"}),
                                    eccodes_set(two, {"packingType=grid_second_order"}),
                                    eccodes_set(one, {"packingType=grid_second_order"}), reduced}) {
    check_against_eccodes(linear);
    const Variable variable = read_bytes(linear).variables.at(0);
    CHECK(variable.dtype == DType::f64);
    CHECK(variable.step == std::ldexp(1, std::stoi(eccodes_text(linear, "binaryScaleFactor"))));
  }
  for (const std::string& stepless :
       {eccodes_sample("sh_ml_grib1"), eccodes_sample("sh_ml_grib2"),
        eccodes_set(two, {"packingType=grid_ieee"}), eccodes_set(one, {"packingType=grid_ieee"})}) {
    check_against_eccodes(stepless);
    const Variable variable = read_bytes(stepless).variables.at(0);
    // ecCodes writes 64 bits in edition 1, and 32 in edition 2.
    const bool is_double = eccodes_text(stepless, "packingType") == "grid_ieee" &&
                           eccodes_text(stepless, "edition") == "1";
    CHECK(variable.dtype == (is_double ? DType::f64 : DType::f32));
    CHECK(variable.step == 0);
  }
}

TEST_CASE("threads can list and decode at the same time") {
  const std::string bytes =
      eccodes_set(eccodes_sample("regular_ll_sfc_grib2"), {"packingType=grid_second_order"});
  std::vector<std::future<std::vector<double>>> results(8);
  for (auto& result : results) result = std::async(std::launch::async, values_of, bytes);
  for (auto& result : results) CHECK(same_values(result.get(), eccodes_values(bytes)));
}

TEST_CASE("a field that is masked everywhere has no values to decode") {
  for (const int packing : {0, 2, 40, 41, 42}) {
    Message2 message;
    message.mark(Codes(12, 0)).pack(packing, 0, {}, 16, std::string(26, '\1'), "");
    CHECK(read_mask(read_bytes(message.bytes()).variables.at(0)) == std::vector<bool>(12, true));
  }
}

TEST_CASE("a constant field is its reference value, whatever the decimal scale") {
  Message2 simple;
  simple.pack(0, 12, {-2.5, 3, 2}, 0, "", "");
  Message2 no_groups;
  no_groups.pack(2, 12, {-2.5, 3, 2}, 8, std::string(26, '\0'), "");
  for (const Message2& message : {simple, no_groups}) {
    const Variable variable = read_bytes(message.bytes()).variables.at(0);
    CHECK(read_values(variable) == std::vector<double>(12, -2.5));
    CHECK(variable.step == 0);
    CHECK(variable.dtype == DType::f32);
  }
}

TEST_CASE("9999 and NaN are data, and only the bitmap masks") {
  Message2 message(2, 2);
  const Codes floats = {std::bit_cast<std::uint32_t>(9999.0F), 0x7fc00000, 0};
  message.mark({1, 1, 0, 1}).pack(4, 3, {}, 0, "", packed_bits(floats, 32));
  message.packing.set(12, 1, 1).bytes.resize(12);
  const Variable variable = read_bytes(message.bytes()).variables.at(0);
  CHECK(same_values(read_values(variable), {9999, NAN, NAN, 0}));
  CHECK(read_mask(variable) == std::vector<bool>{false, false, true, false});
}

TEST_CASE("a shortened data section is an error in every packing") {
  Random random(3);
  for (const Pack pack : {pack_simple, pack_complex, pack_ccsds, pack_png}) {
    for (int n = 0; n < 20; ++n) {
      Message2 message = random_message(pack, random);
      // ecCodes answers a short PNG image with an assertion, which ends the process.
      const bool shortcut = read_bytes(message.bytes()).variables.at(0).encoding.packed;
      const std::size_t size = message.data.bytes.size();
      if (size < 1000 || (pack == pack_png && !shortcut)) continue;
      // CCSDS pads its last block, which no value depends on.
      message.data.bytes.resize(n % 2 == 0 && pack != pack_ccsds ? size - 1 : size / 2);
      CHECK_THROWS_WITH(values_of(message.bytes()), mentions("message 1 at byte 0"));
    }
  }
  const std::string two = eccodes_sample("regular_ll_sfc_grib2");
  for (const std::string& whole :
       {eccodes_set(two, {"packingType=grid_jpeg"}), eccodes_set(two, {"packingType=grid_ieee"}),
        eccodes_set(two, {"packingType=grid_second_order"}), eccodes_sample("sh_ml_grib2")}) {
    CAPTURE(eccodes_text(whole, "packingType"));
    const std::size_t data_at = std::stoul(eccodes_text(whole, "offsetSection7"));
    const std::size_t size = whole.size() - 4 - data_at - 20;
    Section cut{whole.substr(0, data_at + size) + "7777"};
    cut.set(9, 8, std::ssize(cut.bytes)).set(data_at + 1, 4, static_cast<std::int64_t>(size));
    CHECK_THROWS_WITH(values_of(cut.bytes), mentions("message 1 at byte 0"));
  }
  CHECK_THROWS_WITH(values_of(Message1().pack({1, 2, 3}, 16).bytes()), mentions("too short"));
}

TEST_CASE("counts that disagree are errors") {
  Random random(4);
  Message2 fewer;
  fewer.packing.set(6, 4, 11);
  CHECK_THROWS_WITH(values_of(fewer.bytes()), mentions("11 values for 12 points"));
  CHECK_THROWS_WITH(values_of(fewer.mark(Codes(12, 1)).bytes()), mentions("marks 12 points"));
  CHECK_THROWS_WITH(values_of(fewer.mark(Codes(8, 1)).bytes()), mentions("bitmap is too short"));
  CHECK_THROWS_WITH(values_of(Message1().pack(Codes(20), 16).bytes()),
                    mentions("20 values for 12 points"));
  for (const std::size_t values : {99, 101}) {
    Message2 message(10, 10);
    pack_complex(message, values, random);
    message.packing.set(6, 4, 100);
    CHECK_THROWS_WITH(values_of(message.bytes()), mentions("its groups hold"));
  }
}

TEST_CASE("ecCodes' complaint about an unknown packing is in the error") {
  Message2 message;
  message.packing.set(10, 2, 999);
  CHECK_THROWS_WITH(values_of(message.bytes()), mentions("template.5.999"));
}

TEST_CASE("an assertion inside ecCodes ends the process with status 2") {
  Random random(5);
  Message2 message(40, 40);
  pack_png(message, 1600, random);
  // Bits that do not fit the image are left to ecCodes, and so is the image's missing end.
  const bool narrow = message.packing.bytes[19] <= 16;
  message.packing.set(20, 1, narrow ? 24 : 8);
  message.data.bytes.resize(60);
  const Variable variable = read_bytes(message.bytes()).variables.at(0);
  const pid_t child = ::fork();
  if (child == 0) {
    ::close(STDERR_FILENO);
    try {
      read_values(variable);
    } catch (const Error&) {
      ::_exit(2);  // recent versions return an error instead
    }
    ::_exit(0);
  }
  int status = 0;
  REQUIRE(::waitpid(child, &status, 0) == child);
  CHECK(WIFEXITED(status));
  CHECK(WEXITSTATUS(status) == 2);
}

TEST_CASE("the storage key and pieces change with all that changes a value") {
  Message2 base(400, 400);
  Codes marks(std::size_t{400} * 400, 1);
  marks[0] = 0;
  base.mark(marks).packing.set(6, 4, std::ssize(marks) - 1);
  std::vector<Message2> others(4, base);
  std::swap(marks[0], marks[1]);
  others[0].mark(marks);
  others[1].packing.set(18, 2, 1);
  others[2].data.bytes.end()[-3] ^= 1;
  others[3].data.bytes[5] ^= 1;
  const auto stored = stored_of(base.bytes());
  for (const Message2& other : others) CHECK_FALSE((stored_of(other.bytes()) == stored));
  base.product.set(14, 1, 99);
  CHECK((stored_of(base.bytes()) == stored));

  Message1 scaled;
  scaled.product.set(27, 2, 1);
  Message1 shifted;
  shifted.data.set(7, 4, 0x41100000);
  CHECK(stored_of(scaled.bytes()) != stored_of(Message1().bytes()));
  CHECK(stored_of(shifted.bytes()) != stored_of(Message1().bytes()));
}

}  // namespace
}  // namespace repdiff::test
