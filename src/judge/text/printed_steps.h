// The step of a printed number: one unit in its last place, where that place was rounded.
#pragma once

#include "dataset/reader.h"
#include "model/numeral.h"

namespace repdiff {

// One cell does not tell how it was printed, so this learns that from a variable's first decimals.
class PrintedSteps {
 public:
  explicit PrintedSteps(const Operand& printed);

  // 0 if the cell's last place excuses nothing.
  double of(const text::Numeral& cell) const;

 private:
  double of_decimal(const text::Numeral& cell) const;
  double of_integer(const text::Numeral& cell) const;

  // Python, spreadsheets and %g leave out zeros at the end, so that their 1234.5 may be exact to
  // many more places. For such a variable: how far its longest cells go.
  text::Precision trimmed_;
  // Whether they leave out the point too, as %g does.
  bool drops_point_ = false;
  // Whether some cell is just one decimal short of having all its digits before the point.
  bool nears_whole_ = false;
  // Where all cells have the same decimals, as with %.6f, they share the step of the longest.
  long fixed_decimals_ = 0;
  double fixed_step_ = 0;
  bool has_fraction_ = false;
};

}  // namespace repdiff
