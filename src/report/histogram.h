// ULP histograms as text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/page.h"

namespace repdiff {

// One character, from a dot for a share of 0 to a full block for 1.
std::string_view vertical_bar(double share);
// Up to 30 characters; none only for a share of 0.
std::string horizontal_bar(double share);

// Twelve bars on an axis that all rows share, which kSparklineLegend explains.
std::string sparkline(const std::vector<std::uint64_t>& histogram);
constexpr std::string_view kSparklineLegend =
    "bars start at 0 1 2 4 8 16 64 256 4k 64k 16M 4G ULPs (steps, if packed)";

// A line for each bucket.
void draw_histogram(Page& page, const std::vector<std::uint64_t>& histogram, std::string_view unit);

// "12%"; never 0% or 100% unless it is exactly that.
std::string share_text(std::uint64_t part, std::uint64_t whole);

}  // namespace repdiff
