// The parts of identify(): a reader for each edition, and the wording that they share.
#pragma once

#include <cstdint>
#include <string>

#include "formats/grib/identity.h"

namespace repdiff::grib {

constexpr int kEcmwf = 98;

void read_product_1(const Headers& headers, Identity& identity);
void read_product_2(const Headers& headers, Identity& identity);
// Needs the centre.
void read_local_keys(const Headers& headers, Identity& identity);

struct Date {
  int year, month, day, hour, minute, second;

  // "2024-10-10T12", with minutes and seconds only if there are any.
  std::string text() const;
  // Since 1970.
  std::int64_t seconds() const;
};

struct Duration {
  static constexpr int kMinute = 0;
  static constexpr int kSecond = 13;

  std::int64_t count;
  int unit;  // code table 4.4

  // Nothing for months, years and unknown units.
  std::optional<std::int64_t> seconds() const;
  // In the largest of "h", "m" and "s" that is exact.
  std::string text() const;
};

// Code table 4.10.
std::string statistic_name(std::int64_t code);
constexpr int kAverage = 0;
constexpr int kAccumulation = 1;
constexpr int kDifference = 4;
// GRIB 1 can say that a value holds for a period without saying how.
constexpr std::string_view kUnnamedStatistic = "period";

}  // namespace repdiff::grib
