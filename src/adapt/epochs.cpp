// One instant may be counted from any epoch, in any unit.
#include <algorithm>
#include <iterator>
#include <map>

#include "adapt/adapters.h"
#include "dataset/calendar.h"
#include "formats/io/memory_variable.h"
#include "formats/netcdf/index.h"

namespace repdiff {
namespace {

// Bounds need not repeat the units and the calendar of their times.
class TimeUnits {
 public:
  explicit TimeUnits(const Dataset& dataset) {
    const Conventions::Index index(dataset);
    for (const Variable& times : dataset.variables) {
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
      const std::string own = times.attribute(name);
      return own.empty() && bounded_.contains(&times) ? bounded_.at(&times)->attribute(name) : own;
    };
    return {text("units"), text(text("calendar").empty() ? "calendar_type" : "calendar")};
  }

 private:
  std::map<const Variable*, const Variable*> bounded_;
};

// Throws Error.
Variable converted(const Match& match, const TimeAxis& to, const TimeAxis& from) {
  constexpr std::uint64_t kMostTimes = 1 << 24;
  Variable times = *match.b;
  Properties required_attributes =
      times.required_attributes ? *times.required_attributes : Properties();
  const auto counts_time = [](const Property& property) {
    return property.name == "units" || property.name == "calendar";
  };
  std::erase_if(required_attributes, counts_time);
  if (match.a->required_attributes)
    std::ranges::copy_if(*match.a->required_attributes, std::back_inserter(required_attributes),
                         counts_time);
  times.required_attributes = std::make_shared<Properties>(std::move(required_attributes));
  if (to == from) return times;
  if (element_count(times.shape) > kMostTimes) throw Error("it has too many times to convert");
  std::vector<double> numbers = all_numbers(times);
  const std::vector<double> stored = numbers;
  for (double& number : numbers) number = to.converted(number, from);
  // The tolerance of large times could absorb a shift of the epoch alone.
  if (numbers != stored && !match.a->attribute("units").empty() && match.a->shape == times.shape &&
      all_numbers(*match.a) == stored)
    throw Error("it counts the same numbers from another epoch");
  const auto bytes = std::as_bytes(std::span(numbers));
  times.open = numbers_in_memory("", DType::f64, times.shape, {bytes.begin(), bytes.end()}).open;
  times.encoding = {.nan_is_missing =
                        times.encoding.missing_count > 0 || times.encoding.nan_is_missing};
  times.storage_key.clear();
  return times;
}

}  // namespace

void align_epochs(Pair& pair, const Selection& selection) {
  const auto are_coordinates = [](const Match& match) {
    return match.is_paired() && match.a->role == Role::coordinate;
  };
  if (std::ranges::none_of(pair.matches, are_coordinates)) return;
  const TimeUnits in_a(*pair.a);
  const TimeUnits in_b(*pair.b);
  for (Match& match : pair.matches) {
    if (!are_coordinates(match) || in_a.are_excluded(*match.a, selection)) continue;
    const auto [x, y] = std::pair(in_a.of(*match.a), in_b.of(*match.b));
    if (x == y && match.a->attribute("units") == match.b->attribute("units")) continue;
    try {
      match.b = pair.keep(converted(match, {x.first, x.second}, {y.first, y.second}));
    } catch (const Error&) {
      // They are no times, or cannot be converted. Their units decide, as any others do.
    }
  }
}

}  // namespace repdiff
