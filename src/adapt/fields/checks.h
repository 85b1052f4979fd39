// What must agree besides where a plane and its field lie: the grid, the units and hybrid levels.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "adapt/fields/plane_view.h"
#include "options/selection.h"

namespace repdiff {

// A variable that holds planes of a quantity of which there are fields.
struct PlaneArray {
  const Variable* variable;
  PlaneIndex stack;
  PlaneViews views;
  // Whether it goes by the parameter's number, and so needs no units.
  bool is_numbered;
};

struct PlaneCheck {
  // Why the two cannot be compared; empty if they can.
  std::string error;
  Alignment alignment;
  // What each of the two has in place of the field's meaning, where they differ.
  Properties of_field;
  Properties of_plane;
};

class PlaneChecks {
 public:
  explicit PlaneChecks(const Selection& selection) : selection_(selection) {}

  PlaneCheck check(const PlaneArray& array, std::size_t plane, const Variable& field,
                   const FieldDescription& site);

  // About all that were checked.
  std::vector<std::string> notes() const;

 private:
  GridCheck checked_grid(const PlaneArray& array, const Variable& field,
                         const FieldDescription& site);
  void check_units(const PlaneArray& array, const FieldDescription& site, PlaneCheck& found);
  void check_unstated(const PlaneArray& array, const std::vector<std::string>& facts,
                      PlaneCheck& found);
  void note(const PlaneArray& array, const std::string& text) {
    notes_[text].insert(array.variable->name);
  }

  const Selection& selection_;
  // By the field's meaning and the coordinates; with why it cannot be checked, if so.
  std::map<
      std::tuple<std::shared_ptr<const Properties>, const Variable*, const Variable*, Shape, Shape>,
      std::pair<GridCheck, std::string>>
      grids_;
  // The variables that each is about.
  std::map<std::string, std::set<std::string>> notes_;
};

}  // namespace repdiff
