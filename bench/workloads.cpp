#include "workloads.h"

#include <cmath>
#include <cstring>
#include <functional>
#include <random>

#include "kernel/element.h"
#include "plan/rule.h"
#include "repdiff/repdiff.h"

namespace repdiff {
namespace {

template <class T>
Workload workload(const std::string& name, const Encoding& encoding, const Quantity& quantity,
                  std::size_t count, const std::function<std::pair<T, T>()>& next_pair) {
  const std::vector<std::byte> room(count * sizeof(T));
  Workload out{name, {encoding, encoding, choose_rule({}, quantity, quantity).config}, room, room};
  for (std::size_t i = 0; i < count; ++i) {
    const auto [a, b] = next_pair();
    std::memcpy(&out.a[i * sizeof a], &a, sizeof a);
    std::memcpy(&out.b[i * sizeof b], &b, sizeof b);
  }
  return out;
}

template <class T>
void add_float_workloads(std::vector<Workload>& all, std::size_t count) {
  constexpr DType kType = DTypeOf<T>::value;
  std::mt19937_64 random(1);
  std::normal_distribution<T> normal;
  std::uniform_real_distribution<T> uniform;
  const auto last_bits = [&](T a) {
    using Bits = BitsOf<T>;
    return std::pair(a, bits_as<T>(static_cast<Bits>(bits_as<Bits>(a) + random() % 7 - 3)));
  };
  const auto apart = [&](T a) { return std::pair(a, a * (1 + normal(random) / 20)); };
  const auto add = [&](const std::string& name, const std::function<std::pair<T, T>()>& next) {
    all.push_back(workload<T>(std::string(name_of(kType)) + " " + name, {.type = kType}, {kType},
                              count, next));
  };
  add("last bits", [&] { return last_bits(normal(random)); });
  add("equal", [&] {
    const T a = normal(random);
    return std::pair(a, a);
  });
  add("noise of sums", [&] {
    const T a = normal(random);
    return std::pair(a, a + normal(random) * 4 * std::numeric_limits<T>::epsilon());
  });
  add("30% NaN", [&] {
    return uniform(random) < 0.3 ? std::pair<T, T>(NAN, NAN) : last_bits(normal(random));
  });
  add("5% apart", [&] { return apart(normal(random)); });
  add("5% apart, 30 decades", [&] { return apart(std::pow(T{10}, 30 * uniform(random) - 20)); });
}

}  // namespace

std::vector<Workload> make_workloads(std::size_t count) {
  std::vector<Workload> all;
  add_float_workloads<float>(all, count);
  add_float_workloads<double>(all, count);
  std::mt19937_64 random(2);
  const auto neighbours = [&](unsigned least, unsigned span) {
    return [&random, least, span] {
      const auto a = static_cast<std::uint16_t>(least + random() % span);
      return std::pair<std::uint16_t, std::uint16_t>(a, a + (random() % 16 == 0 ? 1 : 0));
    };
  };
  const Encoding packed{
      .type = DType::u16, .big_endian = true, .packed = true, .packing = {0x1p-9, -60, 0.1}};
  const auto swapped = [next = neighbours(0, 65000)] {
    const auto [a, b] = next();
    return std::pair(__builtin_bswap16(a), __builtin_bswap16(b));
  };
  all.push_back(
      workload<std::uint16_t>("packed 16-bit", packed, {DType::f64, 0x1p-9 * 0.1}, count, swapped));
  all.push_back(workload<std::uint16_t>("f16 last bit", {.type = DType::f16}, {DType::f16}, count,
                                        neighbours(0x2000, 0x3000)));
  all.push_back(workload<std::uint16_t>("u16", {.type = DType::u16}, {DType::u16}, count,
                                        neighbours(0, 65000)));
  return all;
}

}  // namespace repdiff
