// Writes GRIB messages octet by octet, sharing no code with the reader.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dataset/dataset.h"

namespace repdiff::test {

// Big-endian; a negative value gets a sign bit.
std::string octets(std::int64_t value, std::size_t size);

class BitWriter {
 public:
  void put(std::uint64_t value, unsigned width);
  // Pads to a whole byte.
  void align() { bits_ = 8 * bytes_.size(); }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  std::size_t bits_ = 0;
};

using Codes = std::vector<std::uint32_t>;
std::string packed_bits(const Codes& codes, unsigned width);

struct Scaling {
  float reference = 0;
  int binary = 0;
  int decimal = 0;
};

// One section, with its length in front. Octets count from 1.
struct Section {
  std::string bytes;

  Section& set(std::size_t octet, std::size_t size, std::int64_t value);
  Section& append(const std::string& more);
};

// Starts as temperature at 500 hPa from ECMWF, on a grid of one degree, with the values 0, 1, 2...
struct Message2 {
  explicit Message2(int ni = 4, int nj = 3);

  // Sets the data representation; `more` is what the template adds to that of simple packing.
  Message2& pack(int number, std::size_t values, Scaling scaling, unsigned bits,
                 const std::string& more, const std::string& packed);
  Message2& mark(const Codes& present);
  // Sections 4 to 7.
  std::string field_sections() const;
  std::string bytes(const std::string& further_sections = "") const;

  int discipline = 0;
  Section identification, local, grid, product, packing, bitmap, data;
};

// The same field in GRIB 1.
struct Message1 {
  explicit Message1(int ni = 4, int nj = 3);

  // `reference` is the bits of an IBM float.
  Message1& pack(const Codes& codes, unsigned bits, std::uint32_t reference = 0, int binary = 0);
  Message1& mark(const Codes& present);
  // ECMWF's local definition 1, or another with its start.
  Message1& label(int mars_type, int member, int members, int definition = 1);
  std::string bytes() const;

  Section product, grid, bitmap, data;
};

// Through a temporary file.
Dataset read_bytes(const std::string& bytes);
bool is_grib_bytes(const std::string& bytes);
// The values of the only field; any failure is thrown.
std::vector<double> values_of(const std::string& bytes);

}  // namespace repdiff::test
