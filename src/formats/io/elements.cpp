#include "formats/io/elements.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>
#include <utility>

#include "array/buffer.h"
#include "formats/io/number_format.h"

namespace repdiff {
namespace {

using Kind = Element::Kind;

// bf16 holds every 8-bit float exactly. Different bit patterns stay different, even NaNs.
std::uint16_t as_bf16(DType type, unsigned bits) {
  constexpr unsigned kInfinity = 0x7f80;
  constexpr unsigned kNan = 0x7fc0;
  if (type == DType::f8e8m0) return bits == 0xff ? kNan : bits == 0 ? 0x40 : bits << 7;
  const unsigned sign = (bits & 0x80) << 8;
  const int point = mantissa_bits(type);
  const unsigned fraction = bits & ((1U << point) - 1);
  const int exponent = static_cast<int>((bits & 0x7f) >> point);
  if (type == DType::f8e5m2 && exponent == 31) return sign | kInfinity | fraction << 5;
  if (type == DType::f8e4m3 && (bits & 0x7f) == 0x7f) return sign | kNan;
  if ((type == DType::f8e4m3fnuz || type == DType::f8e5m2fnuz) && bits == 0x80) return kNan;
  const float magnitude =
      std::ldexp(static_cast<float>(fraction + (exponent > 0 ? 1 << point : 0)),
                 least_normal_exponent(type) + std::max(exponent - 1, 0) - point);
  return sign | std::bit_cast<std::uint32_t>(magnitude) >> 16;
}

const std::array<std::uint16_t, 256>& bf16_table(DType type) {
  static const auto tables = [] {
    std::array<std::array<std::uint16_t, 256>, static_cast<std::size_t>(DType::f16)> all{};
    for (std::size_t each = 0; each < all.size(); ++each) {
      for (unsigned bits = 0; bits < 256; ++bits)
        all[each][bits] = as_bf16(static_cast<DType>(each), bits);
    }
    return all;
  }();
  return tables.at(static_cast<std::size_t>(type));
}

class ConvertingCursor final : public Cursor {
 public:
  ConvertingCursor(std::unique_ptr<Cursor> stored, const Element& element)
      : stored_(std::move(stored)), element_(element) {}

  void load(const Box& tile) override { stored_->load(tile); }

  const void* next(std::size_t count) override {
    const auto* from = static_cast<const std::uint8_t*>(stored_->next(count));
    if (element_.kind == Kind::number) return widen_8_bit_floats(from, count);
    return element_.kind == Kind::x87 ? widen_x87(from, count) : texts(from, count);
  }

 private:
  const void* widen_8_bit_floats(const std::uint8_t* from, std::size_t count) {
    const auto& table = bf16_table(element_.dtype);
    std::uint16_t* out = block_.take<std::uint16_t>(count).data();
    for (std::size_t i = 0; i < count; ++i) out[i] = table[from[i]];
    return out;
  }

  const void* widen_x87(const std::uint8_t* from, std::size_t count) {
    const NumberFormat format{
        10, false, {0, 80}, false, FloatFields{79, {64, 15}, {0, 64}, 16383, false}};
    std::byte* out = block_.take(count * size_of(DType::f128)).data();
    for (std::size_t i = 0; i < count; ++i, from += element_.size) {
      std::array<std::uint64_t, 2> words{};
      auto* bytes = reinterpret_cast<std::byte*>(words.data());
      std::memcpy(bytes, from, element_.size);
      if (element_.big_endian) std::reverse(bytes, bytes + element_.size);
      if (!is_x87(words[0], words[1])) throw Error("a long double is not in the x87 format");
      widen(format, DType::f128, bytes, out + i * size_of(DType::f128));
    }
    return out;
  }

  const void* texts(const std::uint8_t* from, std::size_t count) {
    const std::span<std::string_view> views = block_.take<std::string_view>(count);
    // No text is longer than this, so that earlier views stay valid.
    text_.clear();
    text_.reserve(count * (2 + 2 * element_.size));
    for (std::string_view& view : views) {
      const std::size_t start = text_.size();
      append_text({from, element_.size});
      view = std::string_view(text_).substr(start);
      if (element_.kind != Kind::opaque) view = view.substr(0, view.find_last_not_of('\0') + 1);
      from += element_.size;
    }
    return views.data();
  }

  void append_text(std::span<const std::uint8_t> bytes) {
    if (element_.kind == Kind::characters) {
      text_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    } else if (element_.kind == Kind::opaque) {
      constexpr std::string_view kDigits = "0123456789abcdef";
      text_ += "0x";
      for (const std::uint8_t byte : bytes) (text_ += kDigits[byte >> 4]) += kDigits[byte & 15];
    } else {
      for (std::size_t at = 0; at < bytes.size(); at += 4) {
        const auto code = load_unaligned<std::uint32_t>(&bytes[at]);
        append_code_point(text_, element_.big_endian ? __builtin_bswap32(code) : code);
      }
    }
  }

  std::unique_ptr<Cursor> stored_;
  Element element_;
  Buffer block_;
  std::string text_;
};

}  // namespace

Encoding Element::encoding() const {
  if (!is_converted()) return {.type = dtype, .big_endian = big_endian};
  return {.type = is_8_bit_float(dtype) ? DType::bf16 : dtype};
}

std::unique_ptr<Cursor> convert_elements(std::unique_ptr<Cursor> stored, const Element& element) {
  if (!element.is_converted()) return stored;
  return std::make_unique<ConvertingCursor>(std::move(stored), element);
}

void append_code_point(std::string& text, std::uint32_t code) {
  if (code > 0x10ffff)
    throw Error(fmt::format("a string holds {:#x}, which is no character", code));
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>((more == 0 ? 0 : 0xff80U >> more) | code >> 6 * more);
  for (int i = more; i-- > 0;) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

}  // namespace repdiff
