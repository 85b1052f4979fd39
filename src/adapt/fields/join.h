// Decides which field each plane stands for, by where they lie and never by their order.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dataset/fields.h"

namespace repdiff {

struct FieldSeat {
  const FieldDescription* site;
  // Among those that fit equally well, one that is selected is taken.
  bool is_excluded = false;

  std::optional<std::size_t> plane{};
  // Planes fit it, but none better than another, or than it fits another field.
  bool is_ambiguous = false;
};

struct PlaneSeat {
  const PlaneIndex* stack;
  const PlaneCoordinates* position;
  // The fields of its quantity.
  const std::vector<std::size_t>* candidates;
  bool is_excluded = false;

  std::optional<std::size_t> field{};
  bool is_ambiguous = false;
};

// Sets the last two members of each.
void seat(std::span<FieldSeat> fields, std::span<PlaneSeat> planes);

// What the field states and the plane does not: "time", "level", "member".
std::vector<std::string> unstated(const FieldDescription& site, const PlaneCoordinates& plane);

}  // namespace repdiff
