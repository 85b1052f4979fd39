// Stored elements to physical values, as kernel/decode.h defines them.

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

// A masked value becomes the NaN whose bits are all set.
template <class T>
HWY_INLINE Mask<T> is_mask_pattern(Vec<T> value) {
  return hn::RebindMask(Tag<T>(), hn::Eq(bits_of(value), splat(~BitsOf<T>{0})));
}

// For each byte of a vector of `lane`-byte lanes, where it comes from in order to reverse the low
// `size` bytes of each lane.
constexpr std::array<std::uint8_t, 64> swapping_table(std::size_t lane, std::size_t size) {
  std::array<std::uint8_t, 64> table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const std::size_t byte = i % lane;
    table[i] = static_cast<std::uint8_t>(i % 16 - byte + (byte < size ? size - 1 - byte : byte));
  }
  return table;
}

// Elements are worked on in lanes of 32 bits or more.
template <DType kType, class T>
using StoredLanes =
    hn::Rebind<hwy::UnsignedFromSize<std::max<std::size_t>(size_of(kType), 4)>, Tag<T>>;

template <DType kType, class T>
HWY_INLINE auto byte_order(bool big_endian) {
  constexpr std::size_t kLane = sizeof(hn::TFromD<StoredLanes<kType, T>>);
  static constexpr auto kSwapped = swapping_table(kLane, size_of(kType));
  static constexpr auto kUnchanged = swapping_table(kLane, 1);
  return hn::LoadU(hn::Repartition<std::uint8_t, StoredLanes<kType, T>>(),
                   big_endian ? kSwapped.data() : kUnchanged.data());
}

// One vector's worth of elements, in host order.
template <DType kType, class T, class Order>
HWY_INLINE auto load_stored(const void* elements, std::size_t index, Order order) {
  constexpr std::size_t kSize = size_of(kType);
  const hn::Rebind<hwy::UnsignedFromSize<kSize>, Tag<T>> stored;
  const StoredLanes<kType, T> lanes;
  const auto raw =
      hn::BitCast(stored, hn::LoadU(hn::Repartition<std::uint8_t, decltype(stored)>(),
                                    static_cast<const std::uint8_t*>(elements) + index * kSize));
  hn::Vec<decltype(lanes)> bits;
  if constexpr (kSize < 4) {
    bits = hn::PromoteTo(lanes, raw);
  } else {
    bits = raw;
  }
  if constexpr (kSize == 1) return bits;
  return hn::BitCast(lanes, hn::TableLookupBytes(hn::BitCast(hn::DFromV<Order>(), bits), order));
}

// Highway's own promotion loses infinity and NaN on some targets.
template <class V>
HWY_INLINE V f16_to_f32_bits(V bits) {
  const hn::DFromV<V> u;
  const hn::RebindToSigned<decltype(u)> i;
  const hn::Rebind<float, decltype(u)> f;
  const auto magnitude = hn::BitCast(i, hn::And(bits, hn::Set(u, 0x7fff)));
  const auto rebias = hn::IfThenElse(hn::Gt(magnitude, hn::Set(i, 0x7bff)), hn::Set(i, 224 << 23),
                                     hn::Set(i, 112 << 23));
  const auto subnormal = hn::Mul(hn::ConvertTo(f, magnitude), hn::Set(f, 0x1p-24F));
  const auto value = hn::IfThenElse(hn::Lt(magnitude, hn::Set(i, 0x400)), hn::BitCast(i, subnormal),
                                    hn::Add(hn::ShiftLeft<13>(magnitude), rebias));
  return hn::Or(hn::BitCast(u, value), hn::ShiftLeft<31>(hn::ShiftRight<15>(bits)));
}

// 64-bit integers come out right only if they are small: see is_small_integer.
template <DType kType, class T, class V>
HWY_INLINE Vec<T> widened(V bits) {
  const hn::DFromV<V> u;
  const hn::RebindToSigned<decltype(u)> i;
  const auto to_lanes = [](auto narrow) HWY_ATTR {
    if constexpr (sizeof(T) == 8) {
      return hn::PromoteTo(Tag<T>(), narrow);
    } else if constexpr (is_float(kType)) {
      return narrow;
    } else {
      return hn::ConvertTo(Tag<T>(), narrow);
    }
  };
  if constexpr (kType == DType::f64) {
    return as<T>(bits);
  } else if constexpr (size_of(kType) == 8) {
    return hn::Sub(as<T>(hn::Add(bits, bits_of(splat(0x1.8p52)))), splat(0x1.8p52));
  } else if constexpr (is_float(kType)) {
    if constexpr (kType == DType::f16) bits = f16_to_f32_bits(bits);
    if constexpr (kType == DType::bf16) bits = hn::ShiftLeft<16>(bits);
    return to_lanes(hn::BitCast(hn::Rebind<float, decltype(u)>(), bits));
  } else if constexpr (kType == DType::u32) {
    return hn::Add(to_lanes(hn::BitCast(i, hn::Xor(bits, hn::SignBit(u)))), splat(0x1p31));
  } else {
    constexpr int kUnused = is_signed_integer(kType) ? 32 - 8 * size_of(kType) : 0;
    return to_lanes(hn::ShiftRight<kUnused>(hn::ShiftLeft<kUnused>(hn::BitCast(i, bits))));
  }
}

template <DType kType>
HWY_INLINE Mask<double> is_small_integer(Vec<std::uint64_t> bits) {
  if (is_signed_integer(kType)) bits = hn::Add(bits, splat(std::uint64_t{1} << 50));
  return hn::RebindMask(Tag<double>(), hn::Eq(hn::ShiftRight<51>(bits), splat(std::uint64_t{0})));
}

// Finds masked lanes. Sentinels are compared in lanes as wide as T: as stored if they are that
// wide, else widened.
template <DType kType, class T>
class Sentinels {
 public:
  static constexpr bool kAsStored = size_of(kType) == sizeof(T);

  explicit Sentinels(const Encoding& encoding)
      : count_(encoding.missing_count),
        nan_is_missing_(is_float(kType) && encoding.nan_is_missing) {
    for (int i = 0; i < count_; ++i) {
      const std::uint64_t bits = encoding.missing[i];
      keys_[i] = kAsStored ? static_cast<BitsOf<T>>(bits)
                           : bits_as<BitsOf<T>>(static_cast<T>(stored_value(kType, bits)));
    }
  }

  // Calls use(is_masked), with a function that has no loop in it for the usual cases.
  template <class Use>
  HWY_INLINE bool with_test(Use use) const {
    using Keys = Vec<BitsOf<T>>;
    const auto is = [](Keys keys, Keys sentinel)
                        HWY_ATTR { return hn::RebindMask(Tag<T>(), hn::Eq(keys, sentinel)); };
    if (count_ == 0 && !nan_is_missing_) {
      return use([](Keys) HWY_ATTR { return hn::MaskFromVec(splat(T{0})); });
    }
    if (count_ == 1 && !nan_is_missing_) {
      return use([is, only = splat(keys_[0])](Keys keys) HWY_ATTR { return is(keys, only); });
    }
    return use([&](Keys keys) HWY_ATTR {
      auto masked = nan_is_missing_ ? hn::IsNaN(as<T>(keys)) : hn::MaskFromVec(splat(T{0}));
      for (int i = 0; i < count_; ++i) masked = hn::Or(masked, is(keys, splat(keys_[i])));
      return masked;
    });
  }

 private:
  std::array<BitsOf<T>, Encoding::kMaxMissing> keys_{};
  int count_;
  bool nan_is_missing_;
};

// False if the block needs the scalar path.
template <DType kType, class T>
HWY_NOINLINE bool decode_as(const Encoding& encoding, const void* elements, std::size_t padded,
                            T* HWY_RESTRICT values) {
  constexpr bool kAsStored = Sentinels<kType, T>::kAsStored;
  const auto order = byte_order<kType, T>(encoding.big_endian);
  const bool packed = sizeof(T) == 8 && encoding.packed;
  const auto scale = splat(static_cast<T>(encoding.packing.scale));
  const auto offset = splat(static_cast<T>(encoding.packing.offset));
  const auto factor = splat(static_cast<T>(encoding.packing.factor));

  return Sentinels<kType, T>(encoding).with_test([=](auto is_masked) HWY_ATTR {
    auto unfit = hn::MaskFromVec(splat(T{0}));
#pragma GCC unroll 2
    for (std::size_t i = 0; i < padded; i += kLanes<T>) {
      const auto stored = load_stored<kType, T>(elements, i, order);
      Vec<T> value = widened<kType, T>(stored);
      auto keys = bits_of(value);
      if constexpr (kAsStored) keys = stored;
      const auto masked = is_masked(keys);
      if constexpr (kAsStored && is_float(kType)) {
        unfit = hn::Or(unfit, hn::AndNot(masked, is_mask_pattern<T>(value)));
      } else if constexpr (size_of(kType) == 8) {
        unfit = hn::Or(unfit, hn::Not(hn::Or(masked, is_small_integer<kType>(stored))));
      }
      if (packed) value = hn::Mul(hn::Add(hn::Mul(value, scale), offset), factor);
      hn::Store(hn::Or(value, hn::VecFromMask(Tag<T>(), masked)), Tag<T>(), values + i);
    }
    return hn::AllFalse(Tag<T>(), unfit);
  });
}

// For each byte of the doubles made from eight 16-bit codes, where it comes from; 0x80 for zero.
constexpr std::array<std::uint8_t, 64> spreading_table(bool big_endian) {
  std::array<std::uint8_t, 64> table{};
  for (std::size_t i = 0; i < table.size(); ++i)
    table[i] =
        static_cast<std::uint8_t>(i % 8 < 2 ? i / 8 * 2 + (i % 8 ^ (big_endian ? 1 : 0)) : 0x80);
  return table;
}

// As decode_as, for the commonest packing, with at most one sentinel. One shuffle puts each code
// into the mantissa of 2^52, which is quicker than widening and converting.
template <bool kMasks, bool kHasFactor>
HWY_NOINLINE void decode_short_codes(const Encoding& encoding, const void* elements,
                                     std::size_t padded, double* HWY_RESTRICT values) {
  static constexpr std::array kTables = {spreading_table(false), spreading_table(true)};
  const std::uint8_t* table = kTables[encoding.big_endian ? 1 : 0].data();
  // With its sign bit flipped, a signed code is 2^15 too great.
  const auto zero = splat(0x1p52 + (is_signed_integer(encoding.type) ? 0x1p15 : 0));
  const auto sentinel = splat(encoding.missing[0]);
  const auto scale = splat(encoding.packing.scale);
  const auto offset = splat(encoding.packing.offset);
  const auto factor = splat(encoding.packing.factor);
#pragma GCC unroll 2
  for (std::size_t i = 0; i < padded; i += 8) {
    const auto eight =
        hn::LoadDup128(Tag<std::uint8_t>(), static_cast<const std::uint8_t*>(elements) + 2 * i);
    for (std::size_t k = 0; k < 8; k += kLanes<double>) {
      const auto codes = as<std::uint64_t>(hn::TableLookupBytesOr0(eight, load(table + 8 * k)));
      auto value = hn::Add(hn::Mul(hn::Sub(hn::Xor(as<double>(codes), zero), zero), scale), offset);
      if (kHasFactor) value = hn::Mul(value, factor);
      if (kMasks)
        value = hn::Or(value,
                       as<double>(hn::VecFromMask(Tag<std::uint64_t>(), hn::Eq(codes, sentinel))));
      hn::Store(value, Tag<double>(), values + i + k);
    }
  }
}

template <class T>
bool decode_block(const Encoding& encoding, const void* elements, std::size_t padded, T* values) {
  if constexpr (sizeof(T) == 8) {
    if (encoding.packed && is_integer(encoding.type) && size_of(encoding.type) == 2 &&
        encoding.missing_count <= 1) {
      constexpr std::array kKinds = {
          decode_short_codes<false, false>, decode_short_codes<false, true>,
          decode_short_codes<true, false>, decode_short_codes<true, true>};
      kKinds[2 * encoding.missing_count + (encoding.packing.factor != 1 ? 1 : 0)](
          encoding, elements, padded, values);
      return true;
    }
  }
  const auto as_type = [&]<DType kType>() HWY_ATTR {
    if constexpr (sizeof(T) == 8 || size_of(kType) <= 2 || kType == DType::f32) {
      return decode_as<kType>(encoding, elements, padded, values);
    } else {
      return false;
    }
  };
  switch (encoding.type) {
      // clang-format off
    case DType::f16: return as_type.template operator()<DType::f16>();
    case DType::bf16: return as_type.template operator()<DType::bf16>();
    case DType::f32: return as_type.template operator()<DType::f32>();
    case DType::f64: return as_type.template operator()<DType::f64>();
    case DType::i8: return as_type.template operator()<DType::i8>();
    case DType::i16: return as_type.template operator()<DType::i16>();
    case DType::i32: return as_type.template operator()<DType::i32>();
    case DType::i64: return as_type.template operator()<DType::i64>();
    case DType::u8: return as_type.template operator()<DType::u8>();
    case DType::u16: return as_type.template operator()<DType::u16>();
    case DType::u32: return as_type.template operator()<DType::u32>();
    case DType::u64: return as_type.template operator()<DType::u64>();
    // clang-format on
    default:
      return false;
  }
}

// The values of up to kBlock elements, padded with zeros: the elements themselves if they will do.
// Null if the block needs the scalar path.
template <class T>
const T* block_values(const Encoding& encoding, bool masks_occur, const void* elements,
                      std::size_t count, BlockArray<T>& values) {
  const std::size_t padded = hwy::RoundUpTo(count, kPadding);
  if (padded != count) {
    BlockArray<T> whole_vectors;
    std::memset(whole_vectors.data(), 0, padded * sizeof(T));
    std::memcpy(whole_vectors.data(), elements, count * size_of(encoding.type));
    if (!decode_block(encoding, whole_vectors.data(), padded, values.data())) return nullptr;
    std::fill(&values[count], &values[padded], T{0});
    return values.data();
  }
  const bool aligned = reinterpret_cast<std::uintptr_t>(elements) % sizeof(T) == 0;
  if (encoding.type == kDTypeOf<T> && !encoding.big_endian && !encoding.packed && !masks_occur &&
      aligned) {
    return static_cast<const T*>(elements);
  }
  return decode_block(encoding, elements, padded, values.data()) ? values.data() : nullptr;
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
