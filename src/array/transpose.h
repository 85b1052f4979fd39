// Arrays with their axes in another order.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "array/bands.h"

namespace repdiff {

using Axes = std::vector<std::size_t>;

// Item i of the result is by_axis[axes[i]]. Empty stays empty.
template <class T>
std::vector<T> permuted(const std::vector<T>& by_axis, const Axes& axes) {
  std::vector<T> result(by_axis.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = by_axis[axes[i]];
  return result;
}

// Axis i of the result is the array's axis axes[i].
LazyArray transposed(const LazyArray& array, const Axes& axes);

// The same values, without names for their dimensions. Throws Error unless the shapes differ only
// by axes of length 1.
LazyArray with_unit_axes(const LazyArray& array, const Shape& shape);

// The permutation that undoes `axes`.
Axes inverse(const Axes& axes);

// Copies an array in memory to row-major order. Its strides are in bytes, in any order of size.
void transpose(const std::byte* from, Shape shape, Shape strides, std::size_t element_size,
               std::byte* to);

// Axis i of the result is axis axes[i] of `inner`.
std::unique_ptr<Cursor> open_transposed(std::unique_ptr<Cursor> inner, const Axes& axes,
                                        ElementType type);

// The chunk that makes for long reads of an array with these strides in bytes.
Shape long_run_chunk_shape(const Shape& shape, const Shape& strides);

}  // namespace repdiff
