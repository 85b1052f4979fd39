// One field of a GRIB file: where its sections lie, and the bytes of those that describe it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/grib/window.h"

namespace repdiff::grib {

// Whole sections, with their lengths and numbers; empty if absent.
struct Field {
  std::uint64_t message_number = 0;  // from 1
  ByteRange message;
  int edition = 0;
  int discipline = 0;

  //                        section in GRIB 2 and in GRIB 1
  ByteRange identification;  // 1
  ByteRange local;           // 2
  ByteRange grid;            // 3          2
  ByteRange product;         // 4          1
  ByteRange packing;         // 5
  ByteRange bitmap;          // 6          3   (a reused one is already resolved)
  ByteRange data;            // 7          4

  // "message 3 at byte 4096: " and the cause.
  std::string locate(std::string_view cause) const;
};

struct Headers {
  Field field;
  std::string identification;
  std::string local;
  std::string grid;
  std::string product;
  std::string packing;
  // Only the start of these two sections, which says how they are laid out.
  std::string bitmap_start;
  std::string data_start;
};

// Reads the headers of one field after another, and those that they share only once.
class HeaderReader {
 public:
  explicit HeaderReader(const InputFile& file)
      : window_(file, {0, file.size()}, Window::kForHeaders) {}

  // Valid until the next call.
  const Headers& read(const Field& field);

 private:
  Window window_;
  Headers headers_;
};

// The field as a message of its own, which is all that ecCodes reads reliably.
std::string single_field_message(const InputFile& file, const Field& field);

}  // namespace repdiff::grib
