#include "compare/listing.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>

#include "formats/parts.h"

namespace repdiff {
namespace {

namespace fs = std::filesystem;

struct Entry {
  std::string path;
  // Why it cannot be read, or nothing.
  std::string error{};
};
// By the name that they are paired by.
using Entries = std::map<std::string, Entry>;

// By its path, its new name, or the name of the single file that it stands for.
bool selects(const std::string& pattern, const std::string& path,
             const std::vector<Renaming>& renamings) {
  const std::string undivided = undivided_path(path);
  return glob_matches(pattern, path) || glob_matches(pattern, renamed(renamings, path)) ||
         (!undivided.empty() && glob_matches(pattern, undivided));
}

class Walk {
 public:
  Walk(const fs::path& root, const Selection& selection, const std::vector<Renaming>& renamings)
      : root_(root), selection_(selection), renamings_(renamings) {
    // A link to what holds the root is a loop too.
    for (fs::path above = fs::canonical(root); above.has_relative_path();) {
      above = above.parent_path();
      struct stat status {};
      if (::stat(above.c_str(), &status) == 0)
        ancestors_.emplace_back(status.st_dev, status.st_ino);
    }
    visit("");
  }
  Entries take() { return std::move(entries_); }

 private:
  // Links that lead to one directory in many ways could otherwise multiply without bound.
  static constexpr int kMaxVisits = 1000;
  using Identity = std::pair<dev_t, ino_t>;

  void refuse(const std::string& name, const std::string& cause) {
    entries_[name] = {name, fmt::format("{}: {}", (root_ / name).string(), cause)};
  }

  bool is_selected(const std::string& name) const {
    return selection_.only.empty() ||
           std::ranges::any_of(selection_.only, [&](const std::string& pattern) {
             return selects(pattern, name, renamings_);
           });
  }

  void visit(const std::string& name) {
    if (!name.empty() &&
        (selection_.excludes(name) || selection_.excludes(renamed(renamings_, name))))
      return;
    struct stat status {};
    if (::stat((root_ / name).c_str(), &status) != 0) {
      // Even if `only` does not match it, since it may stand for a directory.
      refuse(name, "cannot follow it: " + std::generic_category().message(errno));
    } else if (S_ISDIR(status.st_mode)) {
      visit_directory(name, {status.st_dev, status.st_ino});
    } else if (is_selected(name)) {
      entries_.emplace(name, Entry{name});
      // Opening a pipe would wait for a writer.
      if (!S_ISREG(status.st_mode)) refuse(name, "it is not a regular file");
    }
  }

  void visit_directory(const std::string& name, const Identity& identity) {
    if (std::ranges::find(ancestors_, identity) != ancestors_.end()) return;
    if (++visits_[identity] > kMaxVisits) {
      throw Error(fmt::format("{}: links lead to this directory in more than {} ways",
                              (root_ / name).string(), kMaxVisits));
    }
    std::vector<std::string> children;
    try {
      for (const fs::directory_entry& child : fs::directory_iterator(root_ / name)) {
        children.push_back(fs::path(name) / child.path().filename());
      }
    } catch (const fs::filesystem_error& error) {
      return refuse(name, "cannot list it: " + error.code().message());
    }
    ancestors_.push_back(identity);
    for (const std::string& child : children) visit(child);
    ancestors_.pop_back();
  }

  fs::path root_;
  const Selection& selection_;
  const std::vector<Renaming>& renamings_;
  std::vector<Identity> ancestors_;
  std::map<Identity, int> visits_;
  Entries entries_;
};

// Lets each file that stands for others take their place, if it has a partner in `other`. Without
// one, nothing would read them.
Entries with_parts_joined(const fs::path& root, const Entries& own, const Entries& other) {
  Entries joined = own;
  for (const auto& [name, entry] : own) {
    const std::string undivided = undivided_path(name);
    if (undivided.empty() || !entry.error.empty()) continue;
    const bool keeps_name = other.contains(name);
    if (!keeps_name && !other.contains(undivided)) continue;
    std::vector<std::string> parts = parts_of(root / name);
    for (std::string& part : parts) part = fs::path(name).parent_path() / part;
    const bool name_is_taken =
        joined.contains(undivided) && std::ranges::find(parts, undivided) == parts.end();
    if (!keeps_name && name_is_taken) continue;
    for (const std::string& part : parts) joined.erase(part);
    joined.erase(name);
    joined[keeps_name ? name : undivided] = entry;
  }
  return joined;
}

Entries with_new_names(const Entries& entries, const std::vector<Renaming>& renamings) {
  Entries by_new_name;
  for (const auto& [name, entry] : entries) {
    const auto [other, is_new] = by_new_name.emplace(renamed(renamings, name), entry);
    if (!is_new) throw name_clash(other->second.path, entry.path, other->first);
  }
  return by_new_name;
}

}  // namespace

std::vector<ListedFile> list_files(const std::string& a, const std::string& b,
                                   const Selection& selection,
                                   const std::vector<Renaming>& renamings) {
  const Entries all_in_b = Walk(b, selection, renamings).take();
  const Entries all_in_a = Walk(a, selection, renamings).take();
  for (const std::string& pattern : selection.only) {
    const auto is_selected = [&](const auto& entry) {
      return selects(pattern, entry.first, renamings);
    };
    if (std::ranges::none_of(all_in_a, is_selected) && std::ranges::none_of(all_in_b, is_selected))
      throw Error(fmt::format("--only-files {} matches no file in {} or {}", pattern, a, b));
  }

  Entries in_b = with_new_names(with_parts_joined(b, all_in_b, all_in_a), renamings);
  std::vector<ListedFile> files;
  for (const auto& [name, entry] :
       with_new_names(with_parts_joined(a, all_in_a, all_in_b), renamings)) {
    if (const auto twin = in_b.extract(name)) {
      files.push_back({entry.path, Presence::both,
                       entry.error.empty() ? twin.mapped().error : entry.error,
                       twin.mapped().path});
    } else {
      files.push_back({entry.path, Presence::only_in_a, entry.error});
    }
  }
  for (const auto& [name, entry] : in_b)
    files.push_back({entry.path, Presence::only_in_b, entry.error});
  std::ranges::stable_sort(files, natural_less, &ListedFile::name);
  return files;
}

}  // namespace repdiff
