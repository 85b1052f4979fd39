#include "report/histogram.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "model/text.h"

namespace repdiff {
namespace {

// From 0 to `levels`, and 0 only for a share of 0.
std::size_t bar_size(double share, std::size_t levels) {
  return static_cast<std::size_t>(std::ceil(share * static_cast<double>(levels)));
}

double ratio(std::uint64_t part, std::uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string bucket_text(std::size_t width) {
  if (width <= 1) return std::to_string(width);
  if (width > 20) return fmt::format("2^{} to 2^{}-1", width - 1, width);
  return fmt::format("{} to {}", count_text(std::uint64_t{1} << (width - 1)),
                     count_text((std::uint64_t{1} << width) - 1));
}

}  // namespace

std::string_view vertical_bar(double share) {
  constexpr std::array<std::string_view, 9> kBars = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  return kBars.at(bar_size(share, kBars.size() - 1));
}

std::string horizontal_bar(double share) {
  std::string bar;
  for (std::size_t n = bar_size(share, 30); n > 0; --n) bar += vertical_bar(1);
  return bar;
}

std::string sparkline(const std::vector<std::uint64_t>& histogram) {
  constexpr std::array<std::size_t, 12> kFirstBucket = {0, 1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33};
  if (histogram.empty()) return {};
  std::array<std::uint64_t, kFirstBucket.size()> counts{};
  for (std::size_t width = 0; width < histogram.size(); ++width) {
    counts.at(std::ranges::upper_bound(kFirstBucket, width) - kFirstBucket.begin() - 1) +=
        histogram[width];
  }
  std::string line;
  for (const std::uint64_t count : counts) {
    // The root keeps a thin tail visible beside a tall peak.
    line += vertical_bar(std::sqrt(ratio(count, std::ranges::max(counts))));
  }
  return line;
}

void draw_histogram(Page& page, const std::vector<std::uint64_t>& histogram,
                    std::string_view unit) {
  const std::uint64_t total = std::accumulate(histogram.begin(), histogram.end(), std::uint64_t{0});
  std::vector<std::vector<Cell>> rows;
  for (std::size_t width = 0; width < histogram.size(); ++width) {
    if (histogram[width] == 0) continue;
    rows.push_back({{},
                    {bucket_text(width)},
                    {count_text(histogram[width])},
                    {share_text(histogram[width], total)},
                    {horizontal_bar(ratio(histogram[width], std::ranges::max(histogram)))}});
  }
  page.table({{" "}, {std::string(unit), true}, {"values", true}, {"share", true}, {""}},
             std::move(rows));
}

std::string share_text(std::uint64_t part, std::uint64_t whole) {
  if (part == 0) return "0";
  if (part == whole) return "100%";
  const double percent = 100 * ratio(part, whole);
  if (percent < 0.1) return "<0.1%";
  return percent >= 99.5 ? ">99%" : number_text(percent, percent < 1 ? 1 : 2) + "%";
}

}  // namespace repdiff
