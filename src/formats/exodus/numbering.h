// A mesh refers to nodes and elements by their position in the file, which changes with their
// order. Their IDs do not.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "dataset/dataset.h"

namespace repdiff::exodus {

class Numbering {
 public:
  // Consecutive positions that have consecutive IDs.
  struct Run {
    std::uint64_t first_id;
    std::uint64_t count;
  };

  // The map gives the IDs if they are positive and distinct, or else the runs do. Without either,
  // each position is its own ID. The map is read when it is first needed.
  Numbering(const Variable* map, std::vector<Run> runs);

  // Distinct positions get distinct IDs, even those that lie outside the mesh.
  static Variable as_ids(const std::shared_ptr<Numbering>& numbering, const Variable& positions);

 private:
  class IdCursor;
  void read_map();
  std::int64_t id_at(std::int64_t position) const;

  std::optional<Variable> map_;
  std::vector<Run> runs_;
  // The last position of each.
  std::vector<std::uint64_t> ends_;
  std::mutex mutex_;
  bool is_read_ = false;
  // From the map, if it serves and says more than 1, 2, 3...
  std::vector<std::int64_t> ids_;
  std::int64_t greatest_ = 0;
};

// Signed, of 32 or 64 bits, readable and not packed.
bool holds_ids(const Variable& variable);

// In row-major order, of a variable that holds_ids.
std::vector<std::int64_t> all_ids(const Variable& variable);

}  // namespace repdiff::exodus
