// Pairs the files of two directories by their paths below them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/result.h"
#include "options/rename.h"

namespace repdiff {

// All the files below a directory, and what cannot be read there.
struct Tree {
  struct Node {
    std::string path;
    // Why it cannot be read, or nothing.
    std::string error{};
    bool may_be_directory = false;
    // The paths of the files whose place it takes.
    std::vector<std::string> parts{};
  };
  // By the name that they are paired by.
  using Nodes = std::map<std::string, Node>;

  std::string root;
  Nodes nodes;
  std::vector<std::string> excluded;
};

// As std::filesystem joins them, which takes ten times as long.
std::string path_below(const std::string& folder, const std::string& name);

// Links are followed, except into a directory that holds them.
Tree walk_tree(const std::string& root, const std::vector<std::string>& exclude,
               const std::vector<Renaming>& renamings);

struct ListedFile {
  // What reports and policies call it: its path below A, if it is there.
  std::string name;
  Presence presence = Presence::both;
  // If set, it cannot be read, and this says where and why.
  std::string error{};
  // Its path below B, which need not be the same.
  std::string name_in_b = name;
  // The paths, on either side, of the files that are compared through it.
  std::vector<std::string> parts{};
};

// Those that `only` matches, or all if it is empty, in natural order. A file that stands for others
// takes their place, and also pairs with the same data as one file. Throws Error for a pattern that
// matches none, or two paths that get one name.
std::vector<ListedFile> list_files(const Tree& a, const Tree& b,
                                   const std::vector<std::string>& only,
                                   const std::vector<Renaming>& renamings);

// The paths below either directory that were excluded, or that `only` does not match, and are
// no parts of the `files`.
std::size_t count_unselected(const Tree& a, const Tree& b, const std::vector<ListedFile>& files,
                             const std::vector<std::string>& only,
                             const std::vector<Renaming>& renamings);

// The parts of the `files` that are compared although they were excluded.
std::vector<std::string> excluded_parts(const Tree& a, const Tree& b,
                                        const std::vector<ListedFile>& files);

// The path below `truth` for each below `a` that has one: its partner, or else the only spare file
// that differs in its extension, as x.f64 does from x.f32. Throws Error if one cannot be read.
std::map<std::string, std::string> pair_with_truths(const Tree& a, const Tree& truth,
                                                    const std::vector<Renaming>& renamings);

}  // namespace repdiff
