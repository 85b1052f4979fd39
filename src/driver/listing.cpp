#include "driver/listing.h"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <iterator>
#include <memory>
#include <set>

#include "formats/io/companion.h"
#include "formats/io/mount.h"
#include "formats/parts.h"
#include "model/inner_name.h"
#include "options/selection.h"

namespace repdiff {
namespace {

namespace fs = std::filesystem;

using Nodes = Tree::Nodes;

// By its path, its new name, or the name of the single file that it stands for.
bool selects(const std::string& pattern, const std::string& path,
             const std::vector<Renaming>& renamings) {
  const std::string undivided = undivided_path(path);
  return glob_matches(pattern, path) || glob_matches(pattern, renamed(renamings, path)) ||
         (!undivided.empty() && glob_matches(pattern, undivided)) ||
         glob_matches(pattern, inner_name(path));
}

class Walk {
 public:
  Walk(const fs::path& root, const std::vector<std::string>& exclude,
       const std::vector<Renaming>& renamings)
      : root_(root), local_(local_path(root)), exclude_(exclude), renamings_(renamings) {
    // A link to what holds the root is a loop too.
    for (fs::path above = fs::canonical(local_); above.has_relative_path();) {
      above = above.parent_path();
      struct stat status {};
      if (::stat(above.c_str(), &status) == 0)
        ancestors_.emplace_back(status.st_dev, status.st_ino);
    }
    visit("", false);
  }
  Tree take() { return {root_, std::move(nodes_), std::move(excluded_)}; }

 private:
  // Links that lead to one directory in many ways could otherwise multiply without bound.
  static constexpr int kMaxVisits = 1000;
  using Identity = std::pair<dev_t, ino_t>;

  void refuse(const std::string& name, const std::string& cause, bool may_be_directory) {
    nodes_[name] = {name, fmt::format("{}: {}", (root_ / name).string(), cause), may_be_directory};
  }

  void visit(const std::string& name, bool is_known_as_file) {
    if (!name.empty() && !exclude_.empty() &&
        (any_matches(exclude_, name) || any_matches(exclude_, inner_name(name)) ||
         any_matches(exclude_, renamed(renamings_, name))))
      return excluded_.push_back(name);
    struct stat status {};
    if (!is_known_as_file && ::stat(path_below(local_, name).c_str(), &status) != 0) {
      const std::string cause = std::generic_category().message(errno);
      refuse(name,
             local_ == root_ ? "cannot follow it: " + cause
                             : "it is a link to something that is not in the archive",
             true);
    } else if (is_known_as_file || S_ISREG(status.st_mode)) {
      if (!holds_macos_attributes(path_below(local_, name))) nodes_[name] = {name};
    } else if (S_ISDIR(status.st_mode)) {
      visit_directory(name, {status.st_dev, status.st_ino});
    } else {
      // Opening a pipe would wait for a writer.
      refuse(name, "it is not a regular file", false);
    }
  }

  void visit_directory(const std::string& name, const Identity& identity) {
    if (std::ranges::find(ancestors_, identity) != ancestors_.end()) return;
    // TMPDIR may lie below the root.
    if (!name.empty() && is_mounted(local_ / name)) return;
    if (++visits_[identity] > kMaxVisits) {
      throw Error(fmt::format("{}: links lead to this directory in more than {} ways",
                              (root_ / name).string(), kMaxVisits));
    }
    std::vector<std::pair<std::string, bool>> children;
    const std::string path = path_below(local_, name);
    std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
    if (folder) errno = 0;
    while (const dirent* child = folder ? ::readdir(folder.get()) : nullptr) {
      // Most file systems tell the type with the name, which spares a call for each file.
      if (const std::string_view own = child->d_name; own != "." && own != "..")
        children.emplace_back(own, child->d_type == DT_REG);
      errno = 0;
    }
    if (errno != 0)
      return refuse(name, "cannot list it: " + std::generic_category().message(errno), true);
    folder.reset();
    ancestors_.push_back(identity);
    for (const auto& [child, is_file] : children) visit(path_below(name, child), is_file);
    ancestors_.pop_back();
  }

  fs::path root_;
  // Another path, if the root is an archive.
  fs::path local_;
  const std::vector<std::string>& exclude_;
  const std::vector<Renaming>& renamings_;
  std::vector<Identity> ancestors_;
  std::map<Identity, int> visits_;
  Nodes nodes_;
  std::vector<std::string> excluded_;
};

bool is_selected(const Tree::Node& node, const std::vector<std::string>& only,
                 const std::vector<Renaming>& renamings) {
  const auto matches = [&](const auto& pattern) { return selects(pattern, node.path, renamings); };
  return only.empty() || node.may_be_directory || std::ranges::any_of(only, matches);
}

Nodes selected(Nodes nodes, const std::vector<std::string>& only,
               const std::vector<Renaming>& renamings) {
  std::erase_if(nodes,
                [&](const auto& node) { return !is_selected(node.second, only, renamings); });
  return nodes;
}

// Lets each file that stands for others take their place, if it has a partner in `other`. Without
// one, nothing would read them.
Nodes with_parts_joined(const fs::path& root, const Nodes& own, const Nodes& other,
                        const std::vector<Renaming>& renamings) {
  const auto key = [&](const std::string& name) { return inner_name(renamed(renamings, name)); };
  std::set<std::string> partners;
  for (const auto& [name, node] : other) partners.insert(key(name));
  Nodes joined = own;
  for (const auto& [name, node] : own) {
    const std::string undivided = undivided_path(name);
    // A list may itself be a part of another.
    if (undivided.empty() || !node.error.empty() || !joined.contains(name)) continue;
    const bool keeps_name = partners.contains(key(name));
    if (!keeps_name && !partners.contains(key(undivided))) continue;
    std::vector<std::string> parts = parts_of(root / name);
    for (std::string& part : parts) part = (fs::path(name).parent_path() / part).lexically_normal();
    const bool name_is_taken =
        joined.contains(undivided) && std::ranges::find(parts, undivided) == parts.end();
    if (!keeps_name && name_is_taken) continue;
    for (const std::string& part : parts) joined.erase(part);
    joined.erase(name);
    (joined[keeps_name ? name : undivided] = node).parts = std::move(parts);
  }
  return joined;
}

Nodes with_new_names(const Nodes& nodes, const std::vector<Renaming>& renamings) {
  Nodes by_new_name;
  for (const auto& [name, node] : nodes) {
    const auto [other, is_new] = by_new_name.emplace(renamed(renamings, name), node);
    if (!is_new) throw name_clash(other->second.path, node.path, other->first);
  }
  return by_new_name;
}

// Gives a file without a partner the name of the only one in A that is the same but for
// compression.
void pair_compressed(const Nodes& in_a, Nodes& in_b) {
  const auto name_of_node = &Nodes::value_type::first;
  if (std::ranges::equal(in_a, in_b, {}, name_of_node, name_of_node)) return;
  std::map<std::string, std::array<std::vector<std::string>, 2>> spare;
  for (const auto& [name, node] : in_a) {
    if (!in_b.contains(name)) spare[inner_name(name)][0].push_back(name);
  }
  for (const auto& [name, node] : in_b) {
    if (!in_a.contains(name)) spare[inner_name(name)][1].push_back(name);
  }
  for (const auto& [inner, sides] : spare) {
    if (sides[0].size() == 1 && sides[1].size() == 1)
      in_b[sides[0].front()] = in_b.extract(sides[1].front()).mapped();
  }
}

}  // namespace

std::string path_below(const std::string& folder, const std::string& name) {
  return folder.empty() || folder.ends_with('/') ? folder + name : folder + '/' + name;
}

Tree walk_tree(const std::string& root, const std::vector<std::string>& exclude,
               const std::vector<Renaming>& renamings) {
  return Walk(root, exclude, renamings).take();
}

std::vector<ListedFile> list_files(const Tree& a, const Tree& b,
                                   const std::vector<std::string>& only,
                                   const std::vector<Renaming>& renamings) {
  Nodes in_a = selected(a.nodes, only, renamings);
  Nodes in_b = selected(b.nodes, only, renamings);
  for (const std::string& pattern : only) {
    const auto matches = [&](const auto& node) { return selects(pattern, node.first, renamings); };
    if (std::ranges::none_of(in_a, matches) && std::ranges::none_of(in_b, matches))
      throw Error(
          fmt::format("--only-files {} matches no file in {} or {}", pattern, a.root, b.root));
  }

  const auto is_list = [](const auto& node) { return !undivided_path(node.first).empty(); };
  if (std::ranges::any_of(in_a, is_list) || std::ranges::any_of(in_b, is_list)) {
    Nodes joined_in_b = with_parts_joined(b.root, in_b, in_a, renamings);
    in_a = with_parts_joined(a.root, in_a, in_b, renamings);
    in_b = std::move(joined_in_b);
  }
  if (!renamings.empty()) {
    in_b = with_new_names(in_b, renamings);
    in_a = with_new_names(in_a, renamings);
  }
  pair_compressed(in_a, in_b);
  std::vector<ListedFile> files;
  files.reserve(in_a.size());
  for (const auto& [name, node] : in_a) {
    if (const auto twin = in_b.extract(name)) {
      files.push_back({node.path, Presence::both,
                       node.error.empty() ? twin.mapped().error : node.error, twin.mapped().path,
                       node.parts});
      std::ranges::copy(twin.mapped().parts, std::back_inserter(files.back().parts));
    } else {
      files.push_back({node.path, Presence::only_in_a, node.error});
    }
  }
  for (const auto& [name, node] : in_b)
    files.push_back({node.path, Presence::only_in_b, node.error});
  std::ranges::stable_sort(files, natural_less, &ListedFile::name);
  return files;
}

std::size_t count_unselected(const Tree& a, const Tree& b, const std::vector<ListedFile>& files,
                             const std::vector<std::string>& only,
                             const std::vector<Renaming>& renamings) {
  std::set<std::string> paths;
  for (const Tree* tree : {&a, &b}) {
    paths.insert(tree->excluded.begin(), tree->excluded.end());
    for (const auto& [path, node] : tree->nodes) {
      if (!is_selected(node, only, renamings)) paths.insert(path);
    }
  }
  for (const ListedFile& file : files) {
    for (const std::string& part : file.parts) paths.erase(part);
  }
  std::set<std::string> inner_names;
  for (const std::string& path : paths) inner_names.insert(inner_name(path));
  return inner_names.size();
}

std::vector<std::string> excluded_parts(const Tree& a, const Tree& b,
                                        const std::vector<ListedFile>& files) {
  std::set<fs::path> excluded(a.excluded.begin(), a.excluded.end());
  excluded.insert(b.excluded.begin(), b.excluded.end());
  std::set<std::string> found;
  for (const ListedFile& file : files) {
    for (const std::string& part : file.parts) {
      for (fs::path above = part; above.has_relative_path(); above = above.parent_path()) {
        if (excluded.contains(above)) found.insert(part);
      }
    }
  }
  return {found.begin(), found.end()};
}

std::map<std::string, std::string> pair_with_truths(const Tree& a, const Tree& truth,
                                                    const std::vector<Renaming>& renamings) {
  const auto stem = [](const std::string& name) {
    return fs::path(inner_name(name)).replace_extension().string();
  };
  std::map<std::string, std::string> paired;
  std::multimap<std::string, std::string> spare;
  for (const ListedFile& file : list_files(a, truth, {}, renamings)) {
    if (file.presence == Presence::only_in_a) continue;
    if (!file.error.empty()) throw Error(file.error);
    if (file.presence == Presence::both) paired.emplace(file.name, file.name_in_b);
    if (file.presence == Presence::only_in_b) spare.emplace(stem(file.name), file.name);
  }
  for (const auto& [name, node] : a.nodes) {
    const auto [first, end] = spare.equal_range(stem(name));
    if (std::distance(first, end) == 1) paired.emplace(name, first->second);
  }
  return paired;
}

}  // namespace repdiff
