#include "dataset/calendar.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <sstream>

#include "model/error.h"
#include "model/text.h"

namespace repdiff {
namespace {

constexpr std::int64_t kDay = 86400;

struct Day {
  int year = 0, month = 0, day = 0;

  std::chrono::year_month_day gregorian() const { return std::chrono::year(year) / month / day; }
  std::int64_t number() const {
    return std::chrono::sys_days(gregorian()).time_since_epoch().count();
  }
};

std::int64_t floor_divide(std::int64_t x, std::int64_t y) { return x / y - (x % y < 0 ? 1 : 0); }

int month_length(int month, int year_length) {
  constexpr std::array kDays = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (year_length == 360) return 30;
  return kDays.at(month - 1) + (month == 2 ? year_length - 365 : 0);
}

std::int64_t number_of(const Day& day, int year_length) {
  if (year_length == 0) return day.number();
  std::int64_t number = std::int64_t{day.year - 1970} * year_length + day.day - 1;
  for (int month = 1; month < day.month; ++month) number += month_length(month, year_length);
  return number;
}

Day day_at(std::int64_t number, int year_length) {
  if (year_length == 0) {
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(number))};
    return {int{date.year()}, static_cast<int>(unsigned{date.month()}),
            static_cast<int>(unsigned{date.day()})};
  }
  const std::int64_t years = floor_divide(number, year_length);
  Day day{static_cast<int>(1970 + years), 1, static_cast<int>(number - years * year_length) + 1};
  while (day.day > month_length(day.month, year_length))
    day.day -= month_length(day.month++, year_length);
  return day;
}

// Of a number such as 20240228.75; NaN if that is no date.
double spelt_seconds(double number, int year_length) {
  if (!(number >= 0 && number < 1e8)) return NAN;
  const auto digits = static_cast<int>(number);
  const Day day{digits / 10000, digits / 100 % 100, digits % 100};
  if (day.month < 1 || day.month > 12 || day.day < 1 || day.day > 31) return NAN;
  return (static_cast<double>(number_of(day, year_length)) + (number - digits)) * kDay;
}

// How many days later a Julian date falls than the Gregorian one of its name.
int julian_lag(const Day& day) {
  const int centuries = (day.month <= 2 ? day.year - 1 : day.year) / 100;
  return centuries - centuries / 4 - 2;
}

// Reads "6", "06:30" or "06:30:00.0" as seconds.
double read_clock(std::istream& in) {
  double seconds = 0;
  for (const double each : {3600., 60., 1.}) {
    double count = 0;
    in >> count;
    seconds += each * count;
    if (in.eof() || in.peek() != ':') break;
    in.ignore();
  }
  return seconds;
}

// The seconds from midnight UTC, given what follows a date; nothing if that is not understood.
std::optional<double> time_of_day(std::string text) {
  text.resize(text.find_last_not_of(' ') + 1);
  for (const std::string_view zone : {"utc", "gmt", "z"}) {
    if (text.ends_with(zone)) text.resize(text.size() - zone.size());
  }
  if (text.starts_with('t')) text.front() = ' ';
  std::istringstream in(text);
  const auto has_more = [&] { return !in.fail() && !in.eof() && !(in >> std::ws).eof(); };
  double seconds = has_more() ? read_clock(in) : 0;
  if (has_more()) {
    const bool is_west = in.peek() == '-';
    if (is_west) in.ignore();
    const double offset = read_clock(in);
    if (offset > kDay) return std::nullopt;
    seconds += is_west ? offset : -offset;
  }
  return in.fail() || has_more() ? std::nullopt : std::optional(seconds);
}

}  // namespace

std::optional<double> seconds_in(const std::string& unit) {
  std::string name = lower_case(unit);
  if (name.size() > 2 && name.ends_with('s')) name.pop_back();
  if (name == "second" || name == "sec" || name == "s") return 1;
  if (name == "minute" || name == "min") return 60;
  if (name == "hour" || name == "hr" || name == "h") return 3600;
  if (name == "day" || name == "d") return kDay;
  return std::nullopt;
}

TimeAxis::TimeAxis(const std::string& units, const std::string& calendar) {
  const std::string kind = lower_case(calendar);
  const bool is_mixed = kind.empty() || kind == "standard" || kind == "gregorian";
  if (kind == "360_day") year_length_ = 360;
  if (kind == "365_day" || kind == "noleap") year_length_ = 365;
  if (kind == "366_day" || kind == "all_leap") year_length_ = 366;
  if (year_length_ == 0 && !is_mixed && kind != "proleptic_gregorian")
    throw Error(fmt::format("the calendar \"{}\" is not known", calendar));

  if (units == "day as %Y%m%d.%f") return;

  std::istringstream in(lower_case(units));
  std::string unit;
  std::string since;
  std::array<char, 2> dashes{};
  Day day;
  in >> unit >> since >> day.year >> dashes[0] >> day.month >> dashes[1] >> day.day;
  const bool has_date = in && since == "since" && dashes == std::array{'-', '-'} && day.year >= 0 &&
                        day.year <= 9999 && day.month >= 1 && day.month <= 12 && day.day >= 1 &&
                        day.day <= 31;
  std::string rest;
  std::getline(in, rest);
  const std::optional<double> clock = time_of_day(rest);
  unit_ = seconds_in(unit).value_or(0);
  if (!has_date || !clock || unit_ == 0) {
    throw Error(fmt::format("the units \"{}\" are not days, hours, minutes or seconds since a date",
                            units));
  }
  std::int64_t number = number_of(day, year_length_);
  if (is_mixed && number < Day{1582, 10, 15}.number()) number += julian_lag(day);
  epoch_ = static_cast<double>(number * kDay) + *clock;
}

double TimeAxis::converted(double number, const TimeAxis& other) const {
  if (unit_ == 0 || other.unit_ == 0 || year_length_ != other.year_length_ ||
      std::abs(number * other.unit_) > 0x1p53)
    throw Error("the times cannot be converted");
  return (number * other.unit_ + (other.epoch_ - epoch_)) / unit_;
}

TimeAxis::Time TimeAxis::at(double number) const {
  constexpr double kLatest = 9e11;  // within the years that <chrono> has
  const double exact = unit_ > 0 ? epoch_ + number * unit_ : spelt_seconds(number, year_length_);
  if (!(std::abs(exact) < kLatest)) throw Error(fmt::format("{} is not a time", number));
  const std::int64_t days = floor_divide(std::llround(exact), kDay);
  const std::int64_t clock = std::llround(exact) - days * kDay;
  const Day day = day_at(days, year_length_);
  Time time{day.gregorian().ok() ? static_cast<double>(day.number() * kDay + clock) : NAN,
            fmt::format("{:04}-{:02}-{:02}T{:02}", day.year, day.month, day.day, clock / 3600)};
  if (clock % 3600 != 0) time.text += fmt::format(":{:02}", clock / 60 % 60);
  if (clock % 60 != 0) time.text += fmt::format(":{:02}", clock % 60);
  return time;
}

}  // namespace repdiff
