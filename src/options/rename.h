// Pairs names that differ by a pattern.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/error.h"

namespace repdiff {

// In `from`, each `*` stands for any text, which takes the place of the same `*` in `to`.
struct Renaming {
  std::string from;
  std::string to;
};

// From "FROM=TO". Throws Error, saying what is wrong with it.
Renaming parse_renaming(std::string_view text);

// After each of the renamings that matches all of it, in turn.
std::string renamed(const std::vector<Renaming>& renamings, std::string name);

Error name_clash(std::string_view one, std::string_view other, std::string_view new_name);

}  // namespace repdiff
