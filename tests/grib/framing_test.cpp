#include <cmath>

#include "grib/encoders.h"
#include "support/catch.h"
#include "support/read.h"

namespace repdiff::test {
namespace {

const std::vector<std::string> kOneOfEachEdition = {Message1().bytes(), Message2().bytes()};

TEST_CASE("headings, padding and record markers between messages are passed over") {
  const std::string one = Message1().bytes();
  const std::string two = Message2().bytes();
  const std::string heading = "****0000177770****\nYGUB00 KWBN 292156\r\r\n";
  const std::string bytes = octets(204, 4) + one + octets(204, 4) + one + heading + one +
                            std::string(5000, '\0') + two + "\r\r\n\3\1\r\r\n" + heading + one +
                            octets(204, 4) + two + octets(204, 4);
  CHECK(is_grib_bytes(bytes));
  const Dataset dataset = read_bytes(bytes);
  REQUIRE(dataset.variables.size() == 6);
  CHECK(dataset.notes.empty());
  for (const Variable& variable : dataset.variables) CHECK(read_values(variable)[11] == 11);
}

TEST_CASE("other bytes outside messages earn a note") {
  const std::string index(300, '\x91');
  const std::string overwritten = "\x99\x94\xc4\xd5\xde!\x8fx 7777";
  const Dataset dataset = read_bytes(index + Message2().bytes() + overwritten);
  REQUIRE(dataset.notes.size() == 1);
  CHECK_THAT(dataset.notes[0], mentions("313 bytes"));
}

TEST_CASE("the letters GRIB alone do not make a GRIB file") {
  CHECK_FALSE(is_grib_bytes(""));
  CHECK_FALSE(is_grib_bytes("GRIB files are kept in another folder, as of edition 2.\n"));
  std::string floats;
  for (int i = 0; i < 100; ++i) floats += std::string("GRIB\x10\x20\x30\x02GRIB\x10\x20\x30\x01");
  CHECK_FALSE(is_grib_bytes(floats));
  CHECK_THROWS_WITH(read_bytes(floats), mentions("byte"));
}

TEST_CASE("a file cut anywhere within a message is an error") {
  for (const std::string& message : kOneOfEachEdition) {
    for (std::size_t size = 1; size < message.size(); ++size) {
      CAPTURE(size);
      CHECK_THROWS_WITH(read_bytes(message + message.substr(0, size)), mentions("truncated"));
    }
  }
}

TEST_CASE("a message with a damaged start is an error wherever it lies") {
  for (const std::string& good : kOneOfEachEdition) {
    std::vector<std::string> damaged;
    for (const std::size_t at : {0, 1, 2, 3, 7})
      damaged.push_back(std::string(good).replace(at, 1, "?"));
    damaged.push_back(std::string(good.size() - 10, '\0') + good.substr(good.size() - 10));
    damaged.push_back(good.substr(30));
    for (const std::string& bad : damaged) {
      CHECK_THROWS_WITH(read_bytes(bad + good), mentions("start is damaged"));
      CHECK_THROWS_WITH(read_bytes((good + bad).append(good)), mentions("start is damaged"));
      CHECK_THROWS_WITH(read_bytes(good + bad), mentions("start is damaged"));
    }
  }
}

TEST_CASE("errors name the message and its place") {
  for (const std::string& good : kOneOfEachEdition) {
    const std::string bad = good.substr(0, good.size() - 1) + "8";
    CHECK_THROWS_WITH(read_bytes(good + bad),
                      mentions("message 2 at byte " + std::to_string(good.size())));
  }
  Message2 without_packing;
  without_packing.packing = {};
  CHECK_THROWS_WITH(read_bytes(without_packing.bytes()), mentions("section 6 follows section 4"));
}

TEST_CASE("every field of a message is read, with the bitmap that it reuses") {
  Message2 first(2, 2);
  first.mark({1, 0, 0, 1}).pack(0, 2, {}, 8, "", "\1\2");
  Message2 unmasked(2, 2);
  Message2 reusing = first;
  reusing.pack(0, 2, {}, 8, "", "\3\4").bitmap = unmasked.bitmap;
  reusing.bitmap.set(6, 1, 254);
  // ecCodes decodes this one.
  Message2 wide = reusing;
  wide.pack(0, 2, {}, 32, "", packed_bits({5, 6}, 32));

  const Dataset dataset = read_bytes(
      first.bytes(unmasked.field_sections() + reusing.field_sections() + wide.field_sections()));
  REQUIRE(dataset.variables.size() == 4);
  CHECK(same_values(read_values(dataset.variables[0]), {1, NAN, NAN, 2}));
  CHECK(same_values(read_values(dataset.variables[1]), {0, 1, 2, 3}));
  CHECK(same_values(read_values(dataset.variables[2]), {3, NAN, NAN, 4}));
  CHECK(same_values(read_values(dataset.variables[3]), {5, NAN, NAN, 6}));

  CHECK_THROWS_WITH(read_bytes(reusing.bytes()), mentions("none precedes it"));
  reusing.bitmap.set(6, 1, 7);
  CHECK_THROWS_WITH(values_of(reusing.bytes()), mentions("predefined bitmap 7"));
}

TEST_CASE("GRIB 1 messages past 8 MiB are read in both notations") {
  constexpr std::int64_t kNi = 2100;
  constexpr std::int64_t kNj = 2000;
  Message1 message;
  message.grid.set(7, 2, kNi).set(9, 2, kNj);
  message.pack({}, 16).data.set(11 + 2 * kNi * kNj - 1, 3, 0x123400);
  const std::string plain = message.bytes();

  const std::int64_t units = (std::ssize(plain) - 4 + 119) / 120;
  Section large{plain};
  large.set(5, 3, 0x800000 | units).set(69, 3, 120 * units - std::ssize(plain) + 4);
  REQUIRE(eccodes_text(large.bytes, "totalLength") == std::to_string(plain.size()));

  const Dataset dataset = read_bytes(plain + large.bytes + Message1().bytes());
  REQUIRE(dataset.variables.size() == 3);
  const Box last_point{{kNj - 1, kNi - 1}, {1, 1}};
  CHECK(read_values(dataset.variables[0], last_point)[0] == 0x1234);
  CHECK(read_values(dataset.variables[1], last_point)[0] == 0x1234);
}

TEST_CASE("a small file cannot declare endless work") {
  const auto constant = [](std::int64_t points) {
    Message2 message;
    message.grid.set(7, 4, points);
    return message.pack(0, static_cast<std::size_t>(points), {}, 0, "", "");
  };
  CHECK_THROWS_WITH(values_of(constant(4'000'000'000).bytes()), mentions("the limit is 2^30"));

  Message2 jpeg = constant(1'000'000'000);
  jpeg.packing.set(10, 2, 40).set(20, 1, 16);
  jpeg.data.append("no image");
  CHECK_THROWS_WITH(values_of(jpeg.bytes()), mentions("past the limit"));

  std::string many;
  for (int i = 0; i < 5; ++i) many += constant(1'000'000'000).bytes();
  CHECK_THROWS_WITH(read_bytes(many), mentions("past the limit"));
}

}  // namespace
}  // namespace repdiff::test
