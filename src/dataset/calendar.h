// Times by the CF conventions: a number, units such as "hours since 1900-01-01", and a calendar.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace repdiff {

// The seconds in "hours", "days" and so on; nothing for other units.
std::optional<double> seconds_in(const std::string& unit);

class TimeAxis {
 public:
  struct Time {
    // Since 1970, of the Gregorian date with the same name. NaN if there is none, as for 02-30.
    double seconds;
    // "2024-01-01T06", with minutes and seconds only if there are any.
    std::string text;
  };

  // Throws Error.
  TimeAxis(const std::string& units, const std::string& calendar);

  // To the nearest second. Throws Error.
  Time at(double number) const;
  // What a time on the other axis is on this one. Throws Error unless that is certain.
  double converted(double number, const TimeAxis& other) const;

  bool operator==(const TimeAxis&) const = default;

 private:
  // In seconds; 0 where the digits spell a date, as CDO's may.
  double unit_ = 0;
  // In days, in a calendar whose years are all alike; else 0.
  int year_length_ = 0;
  // In seconds since 1970 by the calendar.
  double epoch_ = 0;
};

}  // namespace repdiff
