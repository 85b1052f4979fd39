// Random but valid encodings, and ecCodes as the authority on what they hold.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "grib/messages.h"

namespace repdiff::test {

using Random = std::mt19937_64;

// Each packs `values` random values into the message.
void pack_simple(Message2& message, std::size_t values, Random& random);
void pack_complex(Message2& message, std::size_t values, Random& random);
void pack_ccsds(Message2& message, std::size_t values, Random& random);
void pack_png(Message2& message, std::size_t values, Random& random);

Codes random_codes(std::size_t count, unsigned bits, Random& random);
// Runs of marked and unmarked points, and stretches of noise. The first point is marked.
Codes random_marks(std::size_t count, Random& random);

// Of a message's first field; NaN where missing.
std::vector<double> eccodes_values(const std::string& message);
std::string eccodes_text(const std::string& message, const char* key);
// The message after ecCodes has set each "key=value" in turn.
std::string eccodes_set(const std::string& message, const std::vector<std::string>& settings);
// One of ecCodes' samples, filled with smooth values.
std::string eccodes_sample(const char* name);

}  // namespace repdiff::test
