#include "formats/hdf5/shuffle.h"

#include <cstdint>

#include "kernel/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/hdf5/shuffle.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace repdiff::hdf5::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Does whole vectors of the usual element sizes, and returns how many elements that was.
std::size_t unshuffle_vectors(const std::uint8_t* planes, std::size_t plane_size, std::size_t size,
                              std::size_t count, std::uint8_t* out) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  const std::size_t lanes = hn::Lanes(tag);
  if (size != 2 && size != 4 && size != 8) return 0;
  std::size_t done = 0;
  for (; done + lanes <= count; done += lanes, planes += lanes, out += lanes * size) {
    const auto plane = [&](std::size_t n)
                           HWY_ATTR { return hn::LoadU(tag, planes + n * plane_size); };
    if (size == 2) {
      hn::StoreInterleaved2(plane(0), plane(1), tag, out);
    } else if (size == 4) {
      hn::StoreInterleaved4(plane(0), plane(1), plane(2), plane(3), tag, out);
    } else {
      // Eight ways are two ways of four.
      HWY_ALIGN std::uint8_t even[4 * 64];
      HWY_ALIGN std::uint8_t odd[4 * 64];
      hn::StoreInterleaved4(plane(0), plane(2), plane(4), plane(6), tag, even);
      hn::StoreInterleaved4(plane(1), plane(3), plane(5), plane(7), tag, odd);
      for (std::size_t i = 0; i < 4 * lanes; i += lanes) {
        hn::StoreInterleaved2(hn::Load(tag, even + i), hn::Load(tag, odd + i), tag, out + 2 * i);
      }
    }
  }
  return done;
}

}  // namespace repdiff::hdf5::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace repdiff::hdf5 {

void unshuffle(const std::byte* planes, std::size_t plane_size, std::size_t size, std::size_t count,
               std::byte* out) {
  const std::size_t done =
      REPDIFF_DISPATCH(unshuffle_vectors)(reinterpret_cast<const std::uint8_t*>(planes), plane_size,
                                          size, count, reinterpret_cast<std::uint8_t*>(out));
  for (std::size_t i = done; i < count; ++i) {
    for (std::size_t n = 0; n < size; ++n) out[i * size + n] = planes[n * plane_size + i];
  }
}

}  // namespace repdiff::hdf5
#endif
