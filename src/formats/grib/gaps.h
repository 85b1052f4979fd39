// What lies between messages. ecCodes skips all of it in silence, damaged messages included.
#pragma once

#include <cstdint>

#include "formats/grib/window.h"

namespace repdiff::grib {

// Whether these bytes begin with a believable start of a message.
bool starts_message(std::string_view bytes);
// How many bytes it needs to see.
constexpr std::size_t kMessageStartSize = 21;

// Where the next message starts, or the end of the file. `file` spans all of it.
std::uint64_t find_message(Window& file, std::uint64_t from);

// Whether the gap is only padding or a bulletin's heading. Throws Error if it is what is left of a
// message.
bool is_harmless_gap(Window& file, ByteRange gap);

}  // namespace repdiff::grib
