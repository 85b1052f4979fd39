#include "model/dtype.h"

#include <algorithm>
#include <array>
#include <bit>

namespace repdiff {
namespace {

constexpr std::array<std::string_view, 19> kTypeNames = {
    "f8e4m3", "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz", "f8e8m0", "f16", "bf16", "f32", "f64", "f128",
    "i8",     "i16",        "i32",    "i64",        "u8",     "u16", "u32",  "u64", "text"};

}  // namespace

std::string_view name_of(DType type) { return kTypeNames.at(static_cast<std::size_t>(type)); }

std::optional<DType> dtype_named(std::string_view name) {
  const auto* found = std::find(kTypeNames.begin(), kTypeNames.end(), name);
  if (found == kTypeNames.end()) return std::nullopt;
  return static_cast<DType>(found - kTypeNames.begin());
}

std::optional<DType> integer_dtype(std::size_t bytes, bool is_signed) {
  if (bytes > 8 || !std::has_single_bit(bytes)) return std::nullopt;
  const DType narrowest = is_signed ? DType::i8 : DType::u8;
  return static_cast<DType>(static_cast<int>(narrowest) + std::countr_zero(bytes));
}

}  // namespace repdiff
