// A file's records have one type, which the user gives. Yet counts and names often stand among the
// floats, and as floats their differences would pass for noise.
#pragma once

#include <cstdint>

#include "formats/fortran/strays.h"
#include "formats/io/stored_array.h"

namespace repdiff::fortran {

// Where several records make one variable, the greatest of theirs counts.
enum class Look : std::uint8_t {
  zeros,
  integers,
  characters,
  // Of f32, where f64 was given.
  singles,
  values,
  // No run of whole values.
  bytes,
};

// Each is nonzero if there is such an element.
struct Seen {
  unsigned integers = 0;
  unsigned floats = 0;
  unsigned tiny_floats = 0;
};

// How a record is read.
struct Reading {
  Look look = Look::zeros;
  Element element;
  // The bytes before the first element: an i32 may stand before f64s.
  std::uint64_t lead = 0;
  Seen seen{};
  Strays strays{};

  // For records that make one variable: takes in another's reading, or just its first bytes.
  void merge(Reading other);
  void glance_at(std::span<const std::byte> start);

  // Whether each small integer among its floats is one, since the floats stay clear of those.
  bool has_scattered_integers() const;
  bool has_integers() const { return has_scattered_integers() || !strays.integers.empty(); }
};

// Takes one file's records, in order.
class Surveyor {
 public:
  explicit Surveyor(const Element& given) : given_(given) {}

  Reading reading_of(const ReadBytes& record, std::uint64_t size);

 private:
  Element given_;
  Magnitudes of_singles_;
  Magnitudes of_doubles_;
};

}  // namespace repdiff::fortran
