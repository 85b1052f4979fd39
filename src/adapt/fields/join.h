// Pairs fields with planes by name, time, level and member, and never by their order.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dataset/fields.h"

namespace repdiff {

// The fields that go by one name, as indices into the list of all fields.
struct Quantity {
  std::vector<std::size_t> fields;
  // So that a long series takes linear time.
  std::map<double, std::vector<std::size_t>> by_valid_time;
};

// A field or a plane, and what the join found for it.
struct JoinEntry {
  bool is_excluded = false;
  std::optional<std::size_t> partner{};
  // How many on the other side agree with this one, apart from those that paired in earlier rounds.
  std::size_t matches = 0;

  bool is_ambiguous() const { return matches > 0 && !partner; }
};

struct FieldEntry : JoinEntry {
  std::shared_ptr<const FieldDescription> description;
};

struct PlaneEntry : JoinEntry {
  const PlaneCoordinates* coordinates;
  // Of its array: see PlaneIndex.
  double pascals_per_unit;
  const Quantity* quantity;
};

// A plane and a field pair if all that the plane states agrees with the field, and neither agrees
// with another that is still unpaired. Planes that state more go first, and then what is selected.
void join_fields_and_planes(std::span<FieldEntry> fields, std::span<PlaneEntry> planes);

// What the field states and the plane does not: "time", "level", "member".
std::vector<std::string> unstated(const PlaneCoordinates& field, const PlaneCoordinates& plane);

}  // namespace repdiff
