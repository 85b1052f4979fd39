#include "formats/grib/octets.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdlib>

#include "model/error.h"

namespace repdiff::grib {

std::string_view Octets::bytes(std::size_t size) {
  if (size == 0) return {};
  if (size > left()) throw Error(fmt::format("the {} section is too short", title_));
  position_ += size;
  return bytes_.substr(position_ - size, size);
}

std::uint64_t Octets::natural(std::size_t size) {
  std::uint64_t value = 0;
  for (const char byte : bytes(size)) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

std::int64_t Octets::integer(std::size_t size) {
  if (size == 0) return 0;
  const std::uint64_t bits = natural(size);
  const auto magnitude = static_cast<std::int64_t>(bits & all_ones(8 * size - 1));
  return bits >> (8 * size - 1) != 0 ? -magnitude : magnitude;
}

std::optional<std::int64_t> Octets::integer_or_missing(std::size_t size) {
  const std::int64_t value = integer(size);
  if (value == -static_cast<std::int64_t>(all_ones(8 * size - 1))) return std::nullopt;
  return value;
}

double Octets::ieee_float() { return std::bit_cast<float>(static_cast<std::uint32_t>(natural(4))); }

double Octets::ibm_float() {
  const int head = code();
  const auto fraction = static_cast<double>(natural(3));
  if (fraction == 0 && (head & 0x7f) == 0) return 0;
  return std::ldexp((head & 0x80) != 0 ? -fraction : fraction, 4 * ((head & 0x7f) - 64) - 24);
}

double unscaled(std::int64_t value, std::int64_t scale) {
  double power = 1;
  for (std::int64_t i = 0; i < std::abs(scale); ++i) power *= 10;
  return scale > 0 ? static_cast<double>(value) / power : static_cast<double>(value) * power;
}

std::string hexadecimal(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const char byte : bytes) {
    text += kDigits[static_cast<unsigned char>(byte) >> 4];
    text += kDigits[byte & 15];
  }
  return text;
}

std::uint64_t checksum(std::string_view bytes, std::uint64_t so_far) {
  for (const char byte : bytes)
    so_far = (so_far ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return so_far;
}

std::string digest(std::string_view bytes) {
  return fmt::format("digest {:08x}", checksum(bytes) & all_ones(32));
}

}  // namespace repdiff::grib
