#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace repdiff {

// Calls use(size), with the size as a constant if it is that of a number, so that copying an
// element needs no call.
template <class Use>
void with_element_size(std::size_t size, Use use) {
  switch (size) {
    case 1:
      return use(std::integral_constant<std::size_t, 1>());
    case 2:
      return use(std::integral_constant<std::size_t, 2>());
    case 4:
      return use(std::integral_constant<std::size_t, 4>());
    case 8:
      return use(std::integral_constant<std::size_t, 8>());
    case 16:
      return use(std::integral_constant<std::size_t, 16>());
    default:
      return use(size);
  }
}

// Packs elements that lie `step` bytes apart.
inline void gather(const std::byte* from, std::uint64_t step, std::size_t element_size,
                   std::size_t count, std::byte* out) {
  if (step == element_size) {
    std::memcpy(out, from, count * element_size);
    return;
  }
  with_element_size(element_size, [=](auto size) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) std::memcpy(out + i * size, from + i * step, size);
  });
}

}  // namespace repdiff
