#include <algorithm>
#include <filesystem>
#include <random>

#include "execute/measure.h"
#include "formats/input.h"
#include "model/text.h"
#include "options/selection.h"
#include "plan/tiling.h"
#include "support/catch.h"
#include "support/scratch.h"

namespace repdiff::test {

TEST_CASE("tiles cover each element once, within the budget") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 400; ++trial) {
    Shape shape(random() % 4);
    for (std::uint64_t& length : shape) length = 1 + random() % 14;
    std::vector<ChunkLayout> sides(1 + random() % 3);
    std::uint64_t room = 1 + random() % 400;
    const TileBudget budget{1 + random() % 100, sides.size() * room};
    for (ChunkLayout& side : sides) {
      if (random() % 4 == 0) continue;
      for (const std::uint64_t length : shape) side.chunk_shape.push_back(1 + random() % length);
      side.decode_cost = static_cast<double>(random() % 5);
      room = std::max(room, element_count(side.chunk_shape));
    }
    const Tiling tiling = plan_tiles(shape, sides, budget);
    std::vector<int> visits(element_count(shape));
    for (std::uint64_t i = 0; i < tiling.count(); ++i) {
      const Box tile = tiling[i];
      REQUIRE(element_count(tile.count) <= room);
      for (std::uint64_t n = 0; n < element_count(tile.count); ++n)
        ++visits.at(tile.position_in(shape, n));
    }
    REQUIRE(std::ranges::all_of(visits, [](int count) { return count == 1; }));
  }
}

TEST_CASE("tiles hold whole grains of both sides, or else of the costlier one") {
  const Shape shape = {1000, 600, 600};
  const ChunkLayout maps{{1, 600, 600}, 4, 1};
  const TileBudget budget{1 << 18, 64 << 20};
  CHECK(plan_tiles(shape, std::array{maps, ChunkLayout{{4, 100, 100}, 4, 1}}, budget)[0].count ==
        Shape{4, 600, 600});
  const Shape tile =
      plan_tiles(shape, std::array{maps, ChunkLayout{{1000, 10, 10}, 4, 100}}, budget)[0].count;
  CHECK(tile[0] == 1000);
  CHECK(element_count(tile) > 4'000'000);
  CHECK(plan_tiles({5, 0}, {}, budget).count() == 0);
}

TEST_CASE("a file that shrinks while it is read is an error that names it") {
  const Scratch scratch;
  const std::string path = scratch.write("a.f32", std::string(1 << 22, 'x'));
  const Input input(path, {});
  std::filesystem::resize_file(path, 1 << 21);
  const Operand operand{path, input.dataset()->variables.front()};
  CHECK_THROWS_WITH(measure({&operand, 1}, std::array{Probe()}, {}),
                    path + ": the file shrank while it was being read");
  CHECK_THROWS_WITH(input.check_unchanged(), mentions("shrank"));
}

TEST_CASE("names sort in natural order") {
  const std::vector<std::string> sorted = {
      "a", "a01", "a1", "a1b", "a2", "a10", "a99999999999999999999999", "b"};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    for (std::size_t j = 0; j < sorted.size(); ++j)
      CHECK(natural_less(sorted[i], sorted[j]) == (i < j));
  }
}

TEST_CASE("a limit is shown rounded up") {
  CHECK(limit_text(0.25) == "0.25");
  CHECK(limit_text(0.2501) == "0.26");
  CHECK(limit_text(9.91e-8) == "1e-07");
  CHECK(limit_text(304) == "310");
  CHECK(limit_text(5e-324) == "4.9e-324");
}

}  // namespace repdiff::test
