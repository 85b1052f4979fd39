// What a file does not say of itself, the one that it is compared with may. Since no pair's result
// may depend on the other runs, each way of seeing A makes a party, with a copy of A's listing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/input.h"
#include "options/settings.h"

namespace repdiff {

// A file, or why it cannot be read, starting with its name.
struct Opened {
  std::string name;
  std::optional<Input> input{};
  std::string failure{};

  // What the action throws becomes the failure.
  void attempt(const std::function<void()>& action);
  // The same, unless it has failed already.
  void change(const std::function<void(Input&)>& action);
};

struct Party {
  struct Other : Opened {
    // Its number among all the others.
    std::size_t run;
  };

  Opened a;
  Opened truth;
  std::vector<Other> others{};

  // Why A cannot be compared with this one; empty if it can.
  std::string failure_with(const Other& other) const;
};

// Divides files that have just been opened. In each party names are renamed, text is read as A was,
// raw arrays have shapes, and arrays are cut into planes beside fields, or columns beside a table.
std::vector<Party> form_parties(Party all, const Settings& settings);

}  // namespace repdiff
