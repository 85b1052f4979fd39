#include "grib/messages.h"

#include <bit>
#include <cstdlib>
#include <numeric>

#include "formats/grib/grib.h"
#include "formats/grib/lister.h"
#include "support/read.h"
#include "support/scratch.h"

namespace repdiff::test {
namespace {

Section blank(std::size_t size) { return {std::string(size, '\0')}; }
Section numbered(int number, std::size_t size) { return blank(size).set(5, 1, number); }

std::string with_length(Section section, std::size_t width) {
  if (section.bytes.empty()) return "";
  return section.set(1, width, std::ssize(section.bytes)).bytes;
}

Codes counting(int count) {
  Codes codes(static_cast<std::size_t>(count));
  std::iota(codes.begin(), codes.end(), 0);
  return codes;
}

// GRIB 1 pads to an even length, and counts the unused bits in octet 4.
Section padded(Section section, std::size_t data_bits, std::size_t header_size) {
  section.bytes.resize((section.bytes.size() + 1) / 2 * 2);
  const std::size_t unused = 8 * (section.bytes.size() - header_size) - data_bits;
  return section.set(4, 1, static_cast<std::int64_t>(unused));
}

}  // namespace

std::string octets(std::int64_t value, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t i = 0; i < size; ++i) {
    bytes[size - 1 - i] = static_cast<char>(std::abs(value) >> 8 * i);
  }
  if (value < 0) bytes[0] = static_cast<char>(bytes[0] | 0x80);
  return bytes;
}

void BitWriter::put(std::uint64_t value, unsigned width) {
  for (; width > 0; --width, ++bits_) {
    if (bits_ % 8 == 0) bytes_ += '\0';
    bytes_.back() =
        static_cast<char>(bytes_.back() | (value >> (width - 1) & 1) << (7 - bits_ % 8));
  }
}

std::string packed_bits(const Codes& codes, unsigned width) {
  BitWriter writer;
  for (const std::uint32_t code : codes) writer.put(code, width);
  return writer.bytes();
}

Section& Section::set(std::size_t octet, std::size_t size, std::int64_t value) {
  if (bytes.size() < octet - 1 + size) bytes.resize(octet - 1 + size);
  octets(value, size).copy(&bytes[octet - 1], size);
  return *this;
}

Section& Section::append(const std::string& more) {
  bytes += more;
  return *this;
}

Message2::Message2(int ni, int nj)
    : identification(numbered(1, 21)),
      grid(numbered(3, 72)),
      product(numbered(4, 34)),
      bitmap(numbered(6, 6).set(6, 1, 255)) {
  identification.set(6, 2, 98).set(10, 1, 4).set(12, 1, 1).set(13, 2, 2020).set(15, 2, 0x0102);
  grid.set(7, 4, std::int64_t{ni} * nj).set(15, 1, 6).set(31, 4, ni).set(35, 4, nj);
  grid.set(47, 4, 60'000'000).set(55, 1, 0x30).set(56, 4, 61'000'000 - 1'000'000 * (nj % 100));
  grid.set(60, 4, std::int64_t{1'000'000} * ((ni - 1) % 360));
  grid.set(64, 4, 1'000'000).set(68, 4, 1'000'000);
  product.set(12, 1, 2)
      .set(18, 1, 1)
      .set(23, 1, 100)
      .set(25, 4, 50000)
      .set(29, 6, 0xffff'ffff'ffff);
  const Codes codes = counting(ni * nj);
  pack(0, codes.size(), {}, 12, "", packed_bits(codes, 12));
}

Message2& Message2::pack(int number, std::size_t values, Scaling scaling, unsigned bits,
                         const std::string& more, const std::string& packed) {
  packing = numbered(5, 21).set(6, 4, static_cast<std::int64_t>(values)).set(10, 2, number);
  packing.set(12, 4, std::bit_cast<std::uint32_t>(scaling.reference)).set(16, 2, scaling.binary);
  packing.set(18, 2, scaling.decimal).set(20, 1, bits).append(more);
  data = numbered(7, 5).append(packed);
  return *this;
}

Message2& Message2::mark(const Codes& present) {
  bitmap = numbered(6, 6).append(packed_bits(present, 1));
  return *this;
}

std::string Message2::field_sections() const {
  return with_length(product, 4) + with_length(packing, 4) + with_length(bitmap, 4) +
         with_length(data, 4);
}

std::string Message2::bytes(const std::string& further_sections) const {
  Section message{"GRIB"};
  message.set(7, 1, discipline).set(8, 1, 2).set(9, 8, 0);
  for (const Section& section : {identification, local, grid}) {
    message.append(with_length(section, 4));
  }
  message.append(field_sections()).append(further_sections).append("7777");
  return message.set(9, 8, std::ssize(message.bytes)).bytes;
}

Message1::Message1(int ni, int nj) : product(blank(28)), grid(blank(32)) {
  product.set(4, 1, 128).set(5, 1, 98).set(7, 1, 255).set(8, 1, 0x80).set(9, 1, 130);
  product.set(10, 1, 100).set(11, 2, 500).set(13, 3, 0x140102).set(18, 1, 1).set(25, 1, 21);
  grid.set(5, 1, 255).set(7, 2, ni).set(9, 2, nj).set(11, 3, 60'000).set(17, 1, 0x80);
  grid.set(18, 3, 61'000 - 1000 * (nj % 100)).set(21, 3, std::int64_t{1000} * ((ni - 1) % 360));
  grid.set(24, 2, 1000).set(26, 2, 1000);
  pack(counting(ni * nj), 12);
}

Message1& Message1::pack(const Codes& codes, unsigned bits, std::uint32_t reference, int binary) {
  data = blank(11).set(5, 2, binary).set(7, 4, reference).set(11, 1, bits);
  data = padded(data.append(packed_bits(codes, bits)), codes.size() * bits, 11);
  return *this;
}

Message1& Message1::mark(const Codes& present) {
  product.set(8, 1, 0xc0);
  bitmap = padded(blank(6).append(packed_bits(present, 1)), present.size(), 6);
  return *this;
}

Message1& Message1::label(int mars_type, int member, int members, int definition) {
  product.set(41, 1, definition).set(42, 1, 1).set(43, 1, mars_type).set(44, 2, 1025);
  product.set(46, 4, 0x30303031).set(50, 1, member).set(51, 1, members).set(52, 1, 0);
  return *this;
}

std::string Message1::bytes() const {
  Section message{"GRIB"};
  message.set(8, 1, 1);
  for (const Section& section : {product, grid, bitmap, data}) {
    message.append(with_length(section, 3));
  }
  message.append("7777");
  return message.set(5, 3, std::ssize(message.bytes)).bytes;
}

Dataset read_bytes(const std::string& bytes) {
  const Scratch scratch;
  return grib::list_fields(std::make_shared<InputFile>(scratch.write("test.grib", bytes)));
}

bool is_grib_bytes(const std::string& bytes) {
  const Scratch scratch;
  return is_grib(InputFile(scratch.write("test", bytes)));
}

std::vector<double> values_of(const std::string& bytes) {
  return read_values(read_bytes(bytes).variables.at(0));
}

}  // namespace repdiff::test
