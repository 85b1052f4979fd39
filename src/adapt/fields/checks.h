// What must also agree once a plane and a field pair: the grid, the units and hybrid coefficients.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "adapt/fields/join.h"
#include "adapt/fields/plane_view.h"
#include "options/selection.h"

namespace repdiff {

// An array that is named like some fields.
struct PlaneArray {
  const Variable* variable;
  PlaneIndex index;
  PlaneViews views;
  // Whether it goes by the parameter's number, and so needs no units.
  bool is_numbered;
  const Quantity* quantity;
  // Where its planes start among those of all arrays.
  std::size_t first_entry;
};

struct PlaneCheck {
  // Why the two cannot be compared; empty if they can.
  std::string error;
  Alignment alignment;
  // Where the two differ: what replaces the field's required attributes on each side.
  Properties of_field;
  Properties of_plane;
};

class PlaneChecks {
 public:
  explicit PlaneChecks(const Selection& selection) : selection_(selection) {}

  PlaneCheck check(const PlaneArray& array, std::size_t plane, const Variable& field,
                   const FieldDescription& description);

  // The notes on all pairs checked so far.
  std::vector<std::string> notes() const;

 private:
  GridCheck checked_grid(const PlaneArray& array, const Variable& field,
                         const FieldDescription& description);
  void check_units(const PlaneArray& array, const FieldDescription& description, PlaneCheck& found);
  void check_unstated(const PlaneArray& array, const std::vector<std::string>& facts,
                      PlaneCheck& found);
  void note(const PlaneArray& array, const std::string& text) {
    notes_[text].insert(array.variable->name);
  }

  const Selection& selection_;
  // Each pair of grids is checked once. The key is the field's required attributes and the plane's
  // coordinates; the value is the result, or else an error.
  std::map<
      std::tuple<std::shared_ptr<const Properties>, const Variable*, const Variable*, Shape, Shape>,
      std::pair<GridCheck, std::string>>
      grids_;
  // The names of the arrays that each note is about.
  std::map<std::string, std::set<std::string>> notes_;
};

}  // namespace repdiff
