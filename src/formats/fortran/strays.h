// Finds what `write(u) name, date, x` leaves among a record's floats. Any bits make a float, so
// each find needs evidence that chance seldom gives: a wrong one must be equal, and fails a good
// file.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "formats/fortran/words.h"

namespace repdiff::fortran {

// Bytes of a record.
struct Span {
  std::uint64_t offset;
  std::uint64_t size;
};

struct Strays {
  std::vector<Span> texts{};
  std::vector<Span> integers{};
};

// The sizes of float that a file has shown so far, by the top seven bits of their exponents.
class Magnitudes {
 public:
  void add(const Floats& floats);
  // Whether it is far from all of those, and from everyday numbers.
  bool is_outlandish(const Words& words) const;

 private:
  std::array<bool, 128> seen_{};
};

// Whether these are characters from end to end.
bool are_characters(const Floats& floats);

// Adds strings, dates, and pairs of words that make no likely f64.
void find_outlandish(const Floats& floats, const Magnitudes& usual, Strays& found);

// Adds the counts at the start or the end, unless they are where the floats underflow.
void find_counts(const Floats& floats, bool at_end, Strays& found);

}  // namespace repdiff::fortran
