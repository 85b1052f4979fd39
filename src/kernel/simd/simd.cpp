#include "kernel/simd/simd.h"

#include <algorithm>
#include <bit>

#include "kernel/grid.h"
#include "kernel/scalar.h"
#include "kernel/simd/dispatch.h"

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
#include "kernel/simd/filter-inl.h"
#include "kernel/simd/first_pass-inl.h"
#include "kernel/simd/histogram-inl.h"
#include "kernel/simd/sums-inl.h"
#include "kernel/simd/exact_pass-inl.h"
#include "kernel/simd/pairs-inl.h"
#include "kernel/simd/values-inl.h"
#include "kernel/simd/maxima-inl.h"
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
  const KernelConfig& config = pairing.config;
  const DType finest = config.tracks_tail ? config.tail_type : config.distance_unit.type;
  const bool whole_steps =
      config.distance_unit.step == 1 && is_integer(pairing.a.type) && is_integer(pairing.b.type);
  // The vector code rounds by a mantissa's last bit, and f8e8m0 has none.
  if (pairing.a.type == DType::f128 || pairing.b.type == DType::f128 ||
      config.distance_unit.type == DType::f8e8m0) {
    scalar::add_elements(summary, pairing, a, b, count, first_position);
  } else if (scalar::fit_float(pairing) &&
             (config.distance_unit.step == 0 ? size_of(finest) <= 4 : whole_steps)) {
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
using scalar::find_maxima;

#endif

#include "kernel/simd/sketch-inl.h"

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#if HWY_ARCH_X86
#include <cpuid.h>
#endif

namespace repdiff::simd {
namespace {

struct Target {
  std::string_view name;
  std::size_t version;
};

// In the order of REPDIFF_VERSIONS.
std::array<bool, 5> versions_that_run() {
#if HWY_ARCH_X86
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("aes") &&
                    __builtin_cpu_supports("pclmul");
  // Clang 14 cannot ask for F16C by name.
  std::array<unsigned, 4> r{};
  const bool f16c = __get_cpuid(1, r.data(), &r[1], &r[2], &r[3]) != 0 && (r[2] & bit_F16C) != 0;
  const bool avx2 = sse4 && f16c && __builtin_cpu_supports("avx2") &&
                    __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return {avx512, avx2, sse4, false, true};
#else
  return {false, false, false, (hwy::SupportedTargets() & HWY_NEON) != 0, true};
#endif
}

const std::vector<Target>& usable_targets() {
  static const std::vector<Target> usable = [] {
    constexpr std::array kNames = {"avx512", "avx2", "sse4", "neon", "scalar"};
    const auto runs = versions_that_run();
    std::vector<Target> found;
    for (std::size_t version = 0; version < kNames.size(); ++version) {
      if (runs[version] && REPDIFF_VERSIONS(add_values)[version] != nullptr)
        found.push_back({kNames[version], version});
    }
    return found;
  }();
  return usable;
}

std::size_t& version_in_use() {
  static std::size_t version = usable_targets().front().version;
  return version;
}

}  // namespace

std::size_t chosen_version() { return version_in_use(); }

void add_elements(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                  std::size_t count, std::uint64_t first_position) {
  REPDIFF_DISPATCH(add_elements)(summary, pairing, a, b, count, first_position);
}

double add_values(ExactSum& sum, DType type, const void* values, std::size_t count, bool squared) {
  return REPDIFF_DISPATCH(add_values)(sum, type, values, count, squared);
}

BlockScan scan_block(double* values, double* huge, std::size_t count,
                     std::uint64_t first_position) {
  return REPDIFF_DISPATCH(scan_block)(values, huge, count, first_position);
}

void add_to_sketch(DigitSums& sums, int top, const double* values, std::size_t count,
                   std::uint64_t first_position) {
  REPDIFF_DISPATCH(add_to_sketch)(sums, top, values, count, first_position);
}

Maxima find_maxima(const Pairing& pairing, const void* a, const void* b, std::size_t count,
                   double* magnitudes, double* diffs) {
  return REPDIFF_DISPATCH(find_maxima)(pairing, a, b, count, magnitudes, diffs);
}

std::vector<std::string> targets() {
  std::vector<std::string> names;
  for (const Target& target : usable_targets()) names.emplace_back(target.name);
  return names;
}

bool use_target(std::string_view name) {
  for (const Target& target : usable_targets()) {
    if (target.name != name) continue;
    version_in_use() = target.version;
    return true;
  }
  return false;
}

}  // namespace repdiff::simd
#endif
