#include "adapt/fields/join.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace repdiff {
namespace {

// How much of a fact is left open; nothing if the two disagree.
using Doubt = std::optional<int>;

// Coordinates are often of single precision.
bool near(double x, double y) { return std::abs(x - y) <= 1e-6 * std::abs(x); }

bool has_same_value(const Level& field, const Level& plane, double scale) {
  const double value = plane.value.value_or(0) * scale;
  // Converters write 0 for a surface that has no value.
  if (!field.value) return value == 0 && plane.units.empty();
  if (!plane.units.empty() && plane.units != field.units) return false;
  if (!field.bounds) return near(*field.value, value);
  const auto [top, bottom] = *field.bounds;
  if (!plane.bounds) return near(top, value) || near((top + bottom) / 2, value);
  const double x = (*plane.bounds)[0] * scale;
  const double y = (*plane.bounds)[1] * scale;
  return (near(top, x) && near(bottom, y)) || (near(top, y) && near(bottom, x));
}

Doubt level_doubt(const Level& field, const Level& plane, double pascals) {
  const bool has_types = !field.type.empty() && !plane.type.empty();
  if (has_types && field.type != plane.type) return std::nullopt;
  if (!plane.value) {
    if (field.value) return 2;
    return has_types || (plane.type.empty() && field.type == "surface") ? 0 : 1;
  }
  const bool is_bare_pressure = plane.units.empty() && field.type == "isobaric";
  if (!has_same_value(field, plane, is_bare_pressure ? pascals : 1)) return std::nullopt;
  return has_types || !plane.units.empty() ? 0 : 1;
}

bool states_time(const PlaneCoordinates& plane) {
  return plane.valid_time || (plane.reference_time && plane.lead_time);
}

bool has_same_statistic(const std::string& field, const std::string& plane) {
  if (plane.empty() || plane == field) return true;
  // What has accumulated since the start is often written as the state at a point in time.
  if (field.empty() || field == "accum") return plane == "point";
  // GRIB can say that there is a statistic without saying which.
  if (field == "period" || field == "unspecified" || field == "255") return true;
  // GRIB 1 has its averages over several forecasts among these.
  if (field.starts_with("timeRange")) {
    return plane == "avg" &&
           std::ranges::any_of(std::array{"e51x", "e113x", "e115x", "e117x", "e123x"},
                               [&](auto code) { return field.find(code) != field.npos; });
  }
  return field.starts_with(plane + "-");
}

bool has_same_time(const PlaneCoordinates& field, const PlaneCoordinates& plane) {
  if (!has_same_statistic(field.statistic, plane.statistic)) return false;
  if (plane.reference_time && plane.reference_time != field.reference_time) return false;
  if (plane.lead_time && plane.lead_time != field.lead_time) return false;
  // A period is labelled by its start, its middle or its end.
  if (plane.period && field.period) return plane.period == field.period;
  return !plane.valid_time || plane.valid_time == field.valid_time;
}

Doubt doubt_between(const FieldDescription& site, const PlaneSeat& seat) {
  const PlaneCoordinates& field = site.position;
  const PlaneCoordinates& plane = *seat.position;
  if (plane.member && *plane.member != field.member.value_or(0)) return std::nullopt;
  if (!has_same_time(field, plane)) return std::nullopt;
  Doubt level = level_doubt(field.level, plane.level, seat.stack->pascals);
  if (!level) level = level_doubt(site.implied_level, plane.level, seat.stack->pascals);
  if (!level) return std::nullopt;
  return *level + (states_time(plane) ? 0 : 1) + (field.member && !plane.member ? 1 : 0);
}

// The best fit that one side has seen.
struct Choice {
  using Cost = std::tuple<int, bool, bool>;
  Cost cost;
  std::size_t other = 0;
  std::size_t ties = 0;

  void offer(const Cost& offered, std::size_t from) {
    if (ties == 0 || offered < cost) *this = {offered, from, 0};
    if (offered == cost) ++ties;
  }
};

// The candidates of each plane, narrowed down by time so that long series take linear time.
class Shortlists {
 public:
  explicit Shortlists(std::span<const FieldSeat> fields) : fields_(fields) {}

  std::vector<std::size_t> of(const PlaneSeat& seat) {
    const PlaneCoordinates& plane = *seat.position;
    if (!plane.valid_time) return *seat.candidates;
    const auto [entry, is_new] = by_time_.try_emplace(seat.candidates);
    auto& by_time = entry->second;
    for (std::size_t i = 0; is_new && i < seat.candidates->size(); ++i) {
      const std::size_t field = (*seat.candidates)[i];
      if (const auto time = fields_[field].site->position.valid_time)
        by_time[*time].push_back(field);
    }
    std::vector<std::size_t> list;
    const auto add = [&](double time) {
      const auto found = std::isnan(time) ? by_time.end() : by_time.find(time);
      if (found != by_time.end())
        list.insert(list.end(), found->second.begin(), found->second.end());
    };
    add(*plane.valid_time);
    if (plane.period && (*plane.period)[1] != *plane.valid_time) add((*plane.period)[1]);
    return list;
  }

 private:
  std::span<const FieldSeat> fields_;
  std::map<const void*, std::map<double, std::vector<std::size_t>>> by_time_;
};

}  // namespace

// Pairs those that are each other's one best fit, until there are no more.
void seat(std::span<FieldSeat> fields, std::span<PlaneSeat> planes) {
  Shortlists shortlists(fields);
  for (bool goes_on = true; goes_on;) {
    std::vector<Choice> of_field(fields.size());
    std::vector<Choice> of_plane(planes.size());
    for (std::size_t p = 0; p < planes.size(); ++p) {
      if (planes[p].field) continue;
      for (const std::size_t f : shortlists.of(planes[p])) {
        const Doubt doubt = fields[f].plane ? Doubt() : doubt_between(*fields[f].site, planes[p]);
        if (!doubt) continue;
        const Choice::Cost cost{*doubt, planes[p].is_excluded, fields[f].is_excluded};
        of_field[f].offer(cost, p);
        of_plane[p].offer(cost, f);
      }
    }
    goes_on = false;
    for (std::size_t p = 0; p < planes.size(); ++p) {
      const std::size_t f = of_plane[p].other;
      if (of_plane[p].ties != 1 || of_field[f].ties != 1 || of_field[f].other != p) continue;
      planes[p].field = f;
      fields[f].plane = p;
      goes_on = true;
    }
    for (std::size_t f = 0; f < fields.size(); ++f) fields[f].is_ambiguous = of_field[f].ties > 0;
    for (std::size_t p = 0; p < planes.size(); ++p) planes[p].is_ambiguous = of_plane[p].ties > 0;
  }
}

std::vector<std::string> unstated(const FieldDescription& site, const PlaneCoordinates& plane) {
  std::vector<std::string> facts;
  if (!states_time(plane)) facts.emplace_back("time");
  if (site.position.level.value && !plane.level.value) facts.emplace_back("level");
  if (site.position.member && !plane.member) facts.emplace_back("member");
  return facts;
}

}  // namespace repdiff
