// The numbers of a GRIB header. Octets count from 1, as in the WMO's Manual on Codes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace repdiff::grib {

// Reads one section from front to back. Reading past its end throws Error.
class Octets {
 public:
  // `title` names the section in that error.
  Octets(std::string_view bytes, const char* title) : bytes_(bytes), title_(title) {}

  // Goes to an octet.
  Octets& at(std::size_t octet) {
    position_ = octet - 1;
    return *this;
  }
  void skip(std::size_t size) { position_ += size; }
  std::size_t left() const { return position_ < bytes_.size() ? bytes_.size() - position_ : 0; }

  std::string_view bytes(std::size_t size);
  std::string_view rest() { return bytes(left()); }

  // Of up to 8 octets.
  std::uint64_t natural(std::size_t size);
  int code(std::size_t size = 1) { return static_cast<int>(natural(size)); }
  // With a sign bit, not in two's complement.
  std::int64_t integer(std::size_t size);
  // An integer, or nothing if all its bits are set.
  std::optional<std::int64_t> integer_or_missing(std::size_t size);

  double ieee_float();
  double ibm_float();

 private:
  std::string_view bytes_;
  const char* title_;
  std::size_t position_ = 0;
};

constexpr std::uint64_t all_ones(std::size_t bits) { return (std::uint64_t{1} << bits) - 1; }

// value * 10^-scale, rounded once, so that all spellings of a number give the same double.
double unscaled(std::int64_t value, std::int64_t scale);

std::string hexadecimal(std::string_view bytes);
// FNV-1a, continued from `so_far`.
constexpr std::uint64_t kEmptyChecksum = 0xcbf29ce484222325;
std::uint64_t checksum(std::string_view bytes, std::uint64_t so_far = kEmptyChecksum);
// A short checksum as text. Only for notes.
std::string digest(std::string_view bytes);

}  // namespace repdiff::grib
