#include "compare/listing.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>

namespace repdiff {
namespace {

namespace fs = std::filesystem;

// By name, with why it cannot be read, or nothing.
using Entries = std::map<std::string, std::string>;

class Walk {
 public:
  Walk(const fs::path& root, const Selection& selection) : root_(root), selection_(selection) {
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
    entries_[name] = fmt::format("{}: {}", (root_ / name).string(), cause);
  }

  void visit(const std::string& name) {
    if (!name.empty() && selection_.excludes(name)) return;
    struct stat status {};
    if (::stat((root_ / name).c_str(), &status) != 0) {
      // Even if `only` does not match it, since it may stand for a directory.
      refuse(name, "cannot follow it: " + std::generic_category().message(errno));
    } else if (S_ISDIR(status.st_mode)) {
      visit_directory(name, {status.st_dev, status.st_ino});
    } else if (selection_.includes(name)) {
      entries_.emplace(name, "");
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
  std::vector<Identity> ancestors_;
  std::map<Identity, int> visits_;
  Entries entries_;
};

}  // namespace

std::vector<ListedFile> list_files(const std::string& a, const std::string& b,
                                   const Selection& selection) {
  Entries in_b = Walk(b, selection).take();
  std::vector<ListedFile> files;
  for (const auto& [name, error] : Walk(a, selection).take()) {
    const auto twin = in_b.extract(name);
    files.push_back({name, twin ? Presence::both : Presence::only_in_a,
                     error.empty() && twin ? twin.mapped() : error});
  }
  for (const auto& [name, error] : in_b) files.push_back({name, Presence::only_in_b, error});
  std::ranges::sort(files, natural_less, &ListedFile::name);

  for (const std::string& pattern : selection.only) {
    if (std::ranges::none_of(
            files, [&](const ListedFile& file) { return glob_matches(pattern, file.name); })) {
      throw Error(fmt::format("--only-files {} matches no file in {} or {}", pattern, a, b));
    }
  }
  return files;
}

}  // namespace repdiff
