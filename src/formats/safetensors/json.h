#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "formats/io/literal.h"

namespace repdiff::safetensors {

// The format's own limit on a header.
constexpr std::uint64_t kMaxJsonBytes = 100'000'000;

// Gets each entry of the outermost dictionary, which then keeps only its key, to save memory.
using TakeEntry = std::function<void(const Literal&)>;

// Throws Error, also for a duplicate key, since one of its values would go unseen.
Literal parse_json(std::string_view text, const TakeEntry& take_entry = {});

}  // namespace repdiff::safetensors
