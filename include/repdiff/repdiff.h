// repdiff's kernel as a library. Every number is the same to the last bit on any CPU or GPU,
// however the data is split. Functions run on the calling thread, and may be called from many at
// once.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <ranges>
#include <type_traits>
#include <utility>

#include "repdiff/dtype.h"
#include "repdiff/verdict.h"

namespace repdiff {

// Specialise this for your own half-precision types. <repdiff/cuda.h> does so for CUDA's.
template <class T>
struct DTypeOf;
template <>
struct DTypeOf<float> : std::integral_constant<DType, DType::f32> {};
template <>
struct DTypeOf<double> : std::integral_constant<DType, DType::f64> {};
template <std::integral T>
requires(sizeof(T) <= 8) struct DTypeOf<T>
    : std::integral_constant<
          DType, static_cast<DType>(static_cast<int>(std::is_signed_v<T> ? DType::i8 : DType::u8) +
                                    (sizeof(T) >= 2) + (sizeof(T) >= 4) + (sizeof(T) >= 8))> {
};

// A view of contiguous elements: a span, a vector, or a pointer and a count.
struct Array {
  Array(const void* elements, std::size_t count, DType type)
      : data(elements), size(count), dtype(type) {}
  template <class T>
  Array(const T* elements, std::size_t count) : Array(elements, count, DTypeOf<T>::value) {}
  template <std::ranges::contiguous_range Range>
  Array(const Range& range) : Array(std::ranges::data(range), std::ranges::size(range)) {}

  const void* data;
  std::size_t size;
  DType dtype;
};

// The exact summary of some pairs of values, and the tolerance that they are held to.
class Comparison {
 public:
  struct State;
  explicit Comparison(std::shared_ptr<State> state) : state_(std::move(state)) {}

  // Adds another part of the same data, in any order. Throws std::invalid_argument unless both have
  // the same types and the same tolerance.
  Comparison& merge(const Comparison& other);

  // Against the tolerance that compare() was given.
  Judgement judge() const;

  // Against another one, without the data. That works for `exact`, `norm_tol`, `fail_on_nan` and
  // limits on single values, though `failing` then counts only the worst value; it throws
  // std::invalid_argument where only a new compare() can tell.
  Judgement judge(const Tolerance& tolerance) const;

  // Whether judge() passes, so that REQUIRE(compare(a, b)) is a whole test.
  explicit operator bool() const { return judge().passed(); }

 private:
  std::shared_ptr<const State> state_;
};

// `a` is the reference. `first_position` is where these pairs lie in the whole, for parts that will
// be merged. Throws std::invalid_argument if the sizes differ, or a limit is negative or NaN.
Comparison compare(Array a, Array b, const Tolerance& tolerance = {},
                   std::uint64_t first_position = 0);

// The exact sum of f16, bf16, f32 or f64 values, rounded once.
double sum(Array values);

// The root of the exact sum of their squares, each rounded to 53 bits. Nothing overflows or
// underflows on the way.
double norm(Array values);

// The verdict, the main numbers and, for a failure, why, where and what would pass.
std::ostream& operator<<(std::ostream& out, const Judgement& judgement);
std::ostream& operator<<(std::ostream& out, const Comparison& comparison);

}  // namespace repdiff
