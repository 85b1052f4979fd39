// The shortcuts around ecCodes: decoders that stream a field's packed integers ("codes") and leave
// the arithmetic to the kernel.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "formats/grib/storage.h"

namespace repdiff::grib {

using Code = std::uint32_t;
constexpr Code kMissingCode = 0x80000000;

// Moves only forward, and never past the field's end. Failures throw Error.
class CodeStream {
 public:
  virtual ~CodeStream() = default;

  // May overwrite Buffer::kSlack bytes after `codes`.
  virtual void read(std::span<Code> codes) = 0;
  virtual void skip(std::uint64_t count);
};

// One code for each point, with kMissingCode where there is no value. The stream refers to both
// arguments, as do the others here.
std::unique_ptr<CodeStream> open_codes(const InputFile& file, const Storage& storage);

// One code for each stored value.
std::unique_ptr<CodeStream> open_complex(const InputFile& file, const Storage& storage);
std::unique_ptr<CodeStream> open_ccsds(const InputFile& file, const Storage& storage);
std::unique_ptr<CodeStream> open_png(const InputFile& file, const Storage& storage);
std::unique_ptr<CodeStream> open_jpeg(const InputFile& file, const Storage& storage);

// Throws Error unless the bitmap agrees with the data section.
void check_bitmap(const InputFile& file, const Storage& storage);
std::unique_ptr<CodeStream> apply_bitmap(const InputFile& file, const Storage& storage,
                                         std::unique_ptr<CodeStream> values);

bool is_plain_ccsds(const Storage& storage);

// A group's reference and a value in it add up to less than kMissingCode.
constexpr unsigned kMaxGroupBits = 30;

// Where the parts of complex packing start within the data.
struct ComplexTables {
  std::uint64_t references, widths, lengths, values;
};
ComplexTables complex_tables(const Storage& storage);

constexpr std::uint64_t bytes_for(std::uint64_t bits) { return (bits + 7) / 8; }

}  // namespace repdiff::grib
