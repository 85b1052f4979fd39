// Pairs the files of two directories by their paths below them.
#pragma once

#include <string>
#include <vector>

#include "compare/scope/rename.h"
#include "compare/scope/selection.h"
#include "model/result.h"

namespace repdiff {

struct ListedFile {
  // What reports and policies call it: its path below A, if it is there.
  std::string name;
  Presence presence = Presence::both;
  // If set, it cannot be read, and this says where and why.
  std::string error{};
  // Its path below B, which need not be the same.
  std::string name_in_b = name;
};

// The selected ones, in natural order. Links are followed, except into a directory that holds them.
// A file that stands for others takes their place, and also pairs with the same data as one file.
// Throws Error for an `only` pattern that matches none, or two paths that get one name.
std::vector<ListedFile> list_files(const std::string& a, const std::string& b,
                                   const Selection& selection,
                                   const std::vector<Renaming>& renamings);

}  // namespace repdiff
