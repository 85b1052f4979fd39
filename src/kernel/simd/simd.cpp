#include "kernel/simd/simd.h"

#include "kernel/scalar.h"
#include "model/text.h"

// The scalar target is wanted even where the baseline has vectors.
#define HWY_COMPILE_ALL_ATTAINABLE
// Other x86 targets add nothing that the kernel uses, and scalable vectors cannot be kept in
// structs.
#define HWY_DISABLED_TARGETS \
  (~(HWY_SCALAR | HWY_EMU128 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | HWY_NEON))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernel/simd/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#undef REPDIFF_HAS_VECTORS
#define REPDIFF_HAS_VECTORS \
  (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && HWY_HAVE_FLOAT64)
#if REPDIFF_HAS_VECTORS
// These are compiled once for each target, and so have no include guards. Each uses those above it.
// clang-format off
#include "kernel/simd/block-inl.h"
#include "kernel/simd/decode-inl.h"
#include "kernel/simd/sift-inl.h"
#include "kernel/simd/survey-inl.h"
#include "kernel/simd/histogram-inl.h"
#include "kernel/simd/sums-inl.h"
#include "kernel/simd/examine-inl.h"
#include "kernel/simd/pairs-inl.h"
#include "kernel/simd/values-inl.h"
// clang-format on
#endif

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

#if REPDIFF_HAS_VECTORS

template <class T>
void add_blocks(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                std::size_t count, std::uint64_t first_position) {
  PairKernel<T> kernel(summary, pairing);
  for (std::size_t done = 0; done < count; done += kBlock) {
    kernel.add(advanced(a, pairing.a.type, done), advanced(b, pairing.b.type, done),
               std::min(kBlock, count - done), first_position + done);
  }
}

void add_elements(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                  std::size_t count, std::uint64_t first_position) {
  const auto fits_float = [](const Encoding& e) {
    return !e.packed && (size_of(e.type) <= 2 || e.type == DType::f32);
  };
  const Gauge& gauge = pairing.gauge;
  const DType finest = gauge.tracks_tail ? gauge.tail_type : gauge.ruler.type;
  const bool whole_steps =
      gauge.ruler.step == 1 && is_integer(pairing.a.type) && is_integer(pairing.b.type);
  if (pairing.a.type == DType::f128 || pairing.b.type == DType::f128) {
    scalar::add_elements(summary, pairing, a, b, count, first_position);
  } else if (fits_float(pairing.a) && fits_float(pairing.b) &&
             (gauge.ruler.step == 0 ? size_of(finest) <= 4 : whole_steps)) {
    add_blocks<float>(summary, pairing, a, b, count, first_position);
  } else {
    add_blocks<double>(summary, pairing, a, b, count, first_position);
  }
}

double add_values(ExactSum& sum, DType type, const void* values, std::size_t count, bool squared) {
  return type == DType::f64 ? add_value_blocks<double>(sum, type, values, count, squared)
                            : add_value_blocks<float>(sum, type, values, count, squared);
}

#else

using scalar::add_elements;
using scalar::add_values;

#endif

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace repdiff::simd {
namespace {

HWY_EXPORT(add_elements);
HWY_EXPORT(add_values);

std::string name_of_target(std::int64_t target) {
  if (target == HWY_SCALAR || target == HWY_EMU128) return "scalar";
  std::string name = hwy::TargetName(target);
  if (name.starts_with("AVX3")) name.replace(0, 4, "AVX512");
  return lower_case(name);
}

const std::vector<std::int64_t>& usable_targets() {
  static const std::vector<std::int64_t> usable = hwy::SupportedAndGeneratedTargets();
  return usable;
}

}  // namespace

void add_elements(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                  std::size_t count, std::uint64_t first_position) {
  HWY_DYNAMIC_DISPATCH(add_elements)(summary, pairing, a, b, count, first_position);
}

double add_values(ExactSum& sum, DType type, const void* values, std::size_t count, bool squared) {
  return HWY_DYNAMIC_DISPATCH(add_values)(sum, type, values, count, squared);
}

std::vector<std::string> targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : usable_targets()) names.push_back(name_of_target(target));
  return names;
}

bool use_target(std::string_view name) {
  for (const std::int64_t target : usable_targets()) {
    if (name_of_target(target) != name) continue;
    // Lesser targets stay allowed, for code that was compiled for another set of them.
    hwy::GetChosenTarget().Update(hwy::SupportedTargets() & ~(target - 1));
    return true;
  }
  return false;
}

}  // namespace repdiff::simd
#endif
