#pragma once

#include <cstdint>
#include <string_view>

#include "formats/io/literal.h"

namespace repdiff::safetensors {

// The format's own limit on a header.
constexpr std::uint64_t kMaxJsonBytes = 100'000'000;

// Throws Error, also for a duplicate key, since one of its values would go unseen.
Literal parse_json(std::string_view text);

}  // namespace repdiff::safetensors
