#include "compare/match/epochs.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "formats/io/memory_variable.h"
#include "formats/netcdf/calendar.h"
#include "formats/netcdf/index.h"

namespace repdiff {
namespace {

// Bounds need not repeat the units and the calendar of their times.
class TimeUnits {
 public:
  explicit TimeUnits(const Contents& contents) {
    const Conventions::Index index(contents);
    for (const Variable& times : contents.variables) {
      if (times.role != Role::coordinate) continue;
      for (const char* name : {"bounds", "climatology"})
        bounded_[index.find(times, index.text(times, name))] = &times;
    }
  }

  bool are_excluded(const Variable& times, const Selection& selection) const {
    const Variable& owner = bounded_.contains(&times) ? *bounded_.at(&times) : times;
    return any_names(selection.exclude, owner.name + "@units");
  }

  std::pair<std::string, std::string> of(const Variable& times) const {
    const auto text = [&](const char* name) {
      const std::string own = times.meaning_of(name);
      return own.empty() && bounded_.contains(&times) ? bounded_.at(&times)->meaning_of(name) : own;
    };
    return {text("units"), text(text("calendar").empty() ? "calendar_type" : "calendar")};
  }

 private:
  std::map<const Variable*, const Variable*> bounded_;
};

// Throws Error.
std::unique_ptr<Variable> converted(const Match& match, const netcdf::TimeAxis& to,
                                    const netcdf::TimeAxis& from) {
  constexpr std::uint64_t kMostTimes = 1 << 24;
  auto times = std::make_unique<Variable>(*match.b);
  Properties meaning = times->meaning ? *times->meaning : Properties();
  const auto counts_time = [](const Property& property) {
    return property.name == "units" || property.name == "calendar";
  };
  std::erase_if(meaning, counts_time);
  if (match.a->meaning)
    std::ranges::copy_if(*match.a->meaning, std::back_inserter(meaning), counts_time);
  times->meaning = std::make_shared<Properties>(std::move(meaning));
  if (to == from) return times;
  if (element_count(times->shape) > kMostTimes) throw Error("it has too many times to convert");
  std::vector<double> numbers = all_numbers(*times);
  const std::vector<double> stored = numbers;
  for (double& number : numbers) number = to.converted(number, from);
  // The tolerance of large times could absorb a shift of the epoch alone.
  if (numbers != stored && !match.a->meaning_of("units").empty() &&
      match.a->shape == times->shape && all_numbers(*match.a) == stored)
    throw Error("it counts the same numbers from another epoch");
  const auto bytes = std::as_bytes(std::span(numbers));
  times->open = numbers_in_memory("", DType::f64, times->shape, {bytes.begin(), bytes.end()}).open;
  times->encoding = {.nan_is_missing =
                         times->encoding.missing_count > 0 || times->encoding.nan_is_missing};
  times->storage_key.clear();
  return times;
}

}  // namespace

std::vector<std::unique_ptr<Variable>> align_epochs(std::span<Match> matches, const Contents& a,
                                                    const Contents& b, const Selection& selection) {
  const auto are_coordinates = [](const Match& match) {
    return match.a != nullptr && match.b != nullptr && match.a->role == Role::coordinate;
  };
  std::vector<std::unique_ptr<Variable>> aligned;
  if (std::ranges::none_of(matches, are_coordinates)) return aligned;
  const TimeUnits in_a(a);
  const TimeUnits in_b(b);
  for (Match& match : matches) {
    if (!are_coordinates(match) || in_a.are_excluded(*match.a, selection)) continue;
    const auto [x, y] = std::pair(in_a.of(*match.a), in_b.of(*match.b));
    if (x == y && match.a->meaning_of("units") == match.b->meaning_of("units")) continue;
    try {
      aligned.push_back(converted(match, {x.first, x.second}, {y.first, y.second}));
      match.b = aligned.back().get();
    } catch (const Error&) {
      // They are no times, or cannot be converted. Their units decide, as any others do.
    }
  }
  return aligned;
}

}  // namespace repdiff
