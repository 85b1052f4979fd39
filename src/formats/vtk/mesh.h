// Gives arrays the same names, shapes and roles, whichever kind of file they come from.
#pragma once

#include <map>

#include "formats/vtk/values.h"

namespace repdiff::vtk {

struct Array {
  std::string name;
  Values values;
  std::uint64_t components = 1;
  // Each must match.
  Properties attributes{};
};

enum class Association : std::uint8_t { point, cell, field };

// Whether an InformationKey only restates the array's values.
bool is_cached_range(std::string_view key);

// One piece.
class Mesh {
 public:
  explicit Mesh(File file) : file_(std::move(file)) {}

  // For an unstructured mesh.
  void set_count(Association of, std::uint64_t count);
  // For a structured one: the first and last index of x, y and z.
  void set_extent(std::string_view text);
  // Each is a list of numbers, or empty for VTK's default.
  void set_image(std::string_view origin, std::string_view spacing, std::string_view direction);
  std::uint64_t count(Association of) const;

  void add_points(Array array);
  // Axis 0 is x.
  void add_axis(std::size_t axis, Array array);
  // `kind` is "polys" or the like, and empty for an unstructured grid.
  void add_cells(const std::string& kind, Array array, std::optional<std::uint64_t> cells);
  void add_data(Association of, Array array);
  // Says which array is the active one of its kind, such as "Scalars".
  void set_active(Association of, const std::string& kind, const std::string& name);
  void add_attribute(TextAttribute attribute);

  Dataset finish() &&;

 private:
  struct Axes {
    Shape shape;
    std::vector<std::string> names;
  };
  struct Entry {
    Variable variable;
    Properties attributes;
  };

  Entry& add(Array array, Axes axes, Role role);

  File file_;
  std::map<Association, Axes> axes_;
  std::vector<Entry> entries_;
  std::vector<TextAttribute> attributes_;
};

// Puts `prefix` before each name of the piece, and adds it to `whole`. Pieces of one mesh have
// dimensions of their own, and time steps share theirs.
void add_piece(Dataset& whole, Dataset piece, const std::string& prefix, bool has_own_dimensions);

// Numbers the names that are repeated, so that no array or attribute hides another.
void make_names_unique(Dataset& dataset);

Variable coordinates_in_memory(std::string name, const std::vector<double>& numbers);

}  // namespace repdiff::vtk
