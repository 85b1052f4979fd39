#include "adapt/fields/join.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace repdiff {
namespace {

// What a plane may leave unstated about a field, in the order of the join's rounds. CDO writes
// member 0 and the ground as variables without a member or a level. Those agree with every field of
// their quantity, so the planes that state more must take theirs first.
enum class Unstated : std::uint8_t { nothing, time_or_member, level_type, level };

bool has_same_value(const Level& field, const Level& plane, double scale) {
  const double value = plane.value.value_or(0) * scale;
  // Converters write 0 for a surface that has no value.
  if (!field.value) return value == 0 && plane.units.empty();
  if (!plane.units.empty() && plane.units != field.units) return false;
  if (!field.bounds) return same_coordinate(*field.value, value);
  const auto [top, bottom] = *field.bounds;
  if (!plane.bounds)
    return same_coordinate(top, value) || same_coordinate((top + bottom) / 2, value);
  const double x = (*plane.bounds)[0] * scale;
  const double y = (*plane.bounds)[1] * scale;
  return (same_coordinate(top, x) && same_coordinate(bottom, y)) ||
         (same_coordinate(top, y) && same_coordinate(bottom, x));
}

// Nothing if the levels disagree.
std::optional<Unstated> match_level(const Level& field, const Level& plane,
                                    double pascals_per_unit) {
  const bool has_types = !field.type.empty() && !plane.type.empty();
  if (has_types && field.type != plane.type) return std::nullopt;
  if (!plane.value) {
    if (field.value) return Unstated::level;
    // Converters name every surface but the ground.
    const bool is_ground = plane.type.empty() && field.type == "surface";
    return has_types || is_ground ? Unstated::nothing : Unstated::level_type;
  }
  const bool is_bare_pressure = plane.units.empty() && field.type == "isobaric";
  if (!has_same_value(field, plane, is_bare_pressure ? pascals_per_unit : 1)) return std::nullopt;
  return has_types || !plane.units.empty() ? Unstated::nothing : Unstated::level_type;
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
  // These time ranges of GRIB 1 are averages over several forecasts.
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
  // The time that labels a period may be its start, its middle or its end, so the bounds decide.
  if (plane.period && field.period) return plane.period == field.period;
  return !plane.valid_time || plane.valid_time == field.valid_time;
}

// The round in which the two may pair; nothing if they disagree.
std::optional<Unstated> match_plane(const FieldDescription& description, const PlaneEntry& entry) {
  const PlaneCoordinates& field = description.position;
  const PlaneCoordinates& plane = *entry.coordinates;
  if (plane.member && *plane.member != field.member.value_or(0)) return std::nullopt;
  if (!has_same_time(field, plane)) return std::nullopt;
  std::optional<Unstated> level = match_level(field.level, plane.level, entry.pascals_per_unit);
  if (!level) level = match_level(description.implied_level, plane.level, entry.pascals_per_unit);
  if (level != Unstated::nothing) return level;
  const bool states_all = states_time(plane) && (plane.member || !field.member);
  return states_all ? Unstated::nothing : Unstated::time_or_member;
}

// The fields of the plane's quantity that are valid at its time, or at the end of its period.
std::vector<std::size_t> candidates_for(const PlaneEntry& entry) {
  const PlaneCoordinates& plane = *entry.coordinates;
  if (!plane.valid_time) return entry.quantity->fields;
  std::vector<std::size_t> candidates;
  const auto add = [&](double time) {
    const auto found = entry.quantity->by_valid_time.find(time);
    if (found != entry.quantity->by_valid_time.end() && !std::isnan(time))
      candidates.insert(candidates.end(), found->second.begin(), found->second.end());
  };
  add(*plane.valid_time);
  if (plane.period && (*plane.period)[1] != *plane.valid_time) add((*plane.period)[1]);
  return candidates;
}

// Counts of matches carry over, so what is ambiguous in one round stays so.
void join_round(std::span<FieldEntry> fields, std::span<PlaneEntry> planes, Unstated round,
                bool excluded_planes, bool excluded_fields) {
  std::vector<std::pair<std::size_t, std::size_t>> first_matches;
  for (std::size_t p = 0; p < planes.size(); ++p) {
    if (planes[p].partner || planes[p].is_excluded != excluded_planes) continue;
    for (const std::size_t f : candidates_for(planes[p])) {
      if (fields[f].partner || fields[f].is_excluded != excluded_fields) continue;
      if (match_plane(*fields[f].description, planes[p]) != round) continue;
      ++fields[f].matches;
      if (++planes[p].matches == 1) first_matches.emplace_back(f, p);
    }
  }
  for (const auto& [f, p] : first_matches) {
    if (fields[f].matches > 1 || planes[p].matches > 1) continue;
    fields[f].partner = p;
    planes[p].partner = f;
  }
}

}  // namespace

void join_fields_and_planes(std::span<FieldEntry> fields, std::span<PlaneEntry> planes) {
  for (const Unstated round :
       {Unstated::nothing, Unstated::time_or_member, Unstated::level_type, Unstated::level}) {
    for (const bool excluded_planes : {false, true}) {
      for (const bool excluded_fields : {false, true})
        join_round(fields, planes, round, excluded_planes, excluded_fields);
    }
  }
}

std::vector<std::string> unstated(const PlaneCoordinates& field, const PlaneCoordinates& plane) {
  std::vector<std::string> facts;
  if (!states_time(plane)) facts.emplace_back("time");
  if (field.level.value && !plane.level.value) facts.emplace_back("level");
  if (field.member && !plane.member) facts.emplace_back("member");
  return facts;
}

}  // namespace repdiff
