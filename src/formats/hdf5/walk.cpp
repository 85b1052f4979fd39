#include "formats/hdf5/walk.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/hdf5/attributes.h"
#include "formats/hdf5/dataset.h"
#include "formats/hdf5/file.h"
#include "formats/hdf5/header_cache.h"
#include "formats/hdf5/limits.h"
#include "formats/io/memory_variable.h"

namespace repdiff::hdf5 {
namespace {

// Groups that each link twice to the next have exponentially many paths. So a group's contents are
// listed under this many of its names, and further names only say which group they lead to.
constexpr int kMaxListings = 16;

struct Link {
  std::string name;
  H5L_info_t info;
};

herr_t add_link(hid_t /*group*/, const char* name, const H5L_info_t* info, void* links) {
  static_cast<std::vector<Link>*>(links)->push_back({name, *info});
  return 0;
}

std::vector<Link> links_of(hid_t group) {
  std::vector<Link> links;
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add_link, &links),
        "list the group");
  std::ranges::sort(links, {}, &Link::name);
  return links;
}

// Tells a name that leads nowhere from an object that is there but cannot be opened.
bool failed_for_lack_of_target() {
  const std::string cause = failure_cause();
  return cause == "component not found" || cause == "too many links" ||
         (cause.starts_with("object '") && cause.ends_with("' doesn't exist")) ||
         cause.ends_with("which is missing");
}

class Walker {
 public:
  Tree run(const std::shared_ptr<const InputFile>& input) {
    const auto file = std::make_shared<const File>(input);
    const Id root(H5Gopen2(file->id(), "/", H5P_DEFAULT), "open the root group");
    H5O_info_t info;
    check(H5Oget_info2(root, &info, H5O_INFO_BASIC), "open the root group");
    files_[info.fileno] = file;
    unsigned order = 0;
    H5Pget_link_creation_order(Id(H5Gget_create_plist(root), "open the root group"), &order);
    tree_.tracks_order = order != 0;
    haddr_t end = 0;
    check(H5Fget_eoa(file->id(), &end), "find the end of the file");
    tree_.start = file->user_block();
    tree_.end = end;
    visit(root, "", 0);
    return std::move(tree_);
  }

 private:
  struct Group {
    std::string first_path;
    int listings = 0;
    bool is_ancestor = false;
  };

  Object& add_object(const std::string& path) {
    tree_.objects.emplace_back().path = path;
    return tree_.objects.back();
  }

  // A link that is not followed is compared by where it points.
  Object& add_pointer(const std::string& path, const std::string& target) {
    Object& object = add_object(path);
    object.variables = {texts_in_memory(path, {}, {"link to " + target})};
    return object;
  }

  void add_dangling(const std::string& path, const std::string& target) {
    add_pointer(path, target).note = fmt::format(
        "{} is a link to {}, which cannot be found; only that name is compared", path, target);
  }

  // The missing file would hold data that must be compared, so equal link targets prove nothing.
  void add_unreachable(const std::string& path, const std::string& target) {
    add_pointer(path, target).variables[0].unreachable =
        fmt::format("it is a link to {}, which cannot be found", target);
  }

  // An external link may have led to another file.
  const std::shared_ptr<const File>& file_of(hid_t object, const H5O_info_t& info) {
    std::shared_ptr<const File>& file = files_[info.fileno];
    if (!file) file = open_referenced_file(file_name_of(object));
    return file;
  }

  void visit(hid_t id, const std::string& path, std::size_t depth) {
    H5O_info_t info;
    check(H5Oget_info2(id, &info, H5O_INFO_BASIC | H5O_INFO_NUM_ATTRS), "read the object's header");
    const std::shared_ptr<const File>& file = file_of(id, info);
    if (info.type == H5O_TYPE_GROUP) return visit_group(file, id, info, path, depth);
    Object object;
    object.path = path;
    if (info.num_attrs > 0) object.attributes = read_attributes(*file, id);
    try {
      if (info.type == H5O_TYPE_DATASET) {
        Storage storage = inspect_storage(file, info.addr, id);
        header_cache_.remember(storage, object.attributes);
        add_variables(std::move(storage), object);
      }
    } catch (const Error& error) {
      object.variables = {unreadable(path, error.what())};
    }
    tree_.objects.push_back(std::move(object));
  }

  void visit_group(const std::shared_ptr<const File>& file, hid_t id, const H5O_info_t& info,
                   const std::string& path, std::size_t depth) {
    Group& group = groups_.try_emplace({info.fileno, info.addr}, Group{path}).first->second;
    if (group.is_ancestor || group.listings == kMaxListings) {
      tree_.has_link_loop = true;
      add_pointer(path, "/" + group.first_path);
      return;
    }
    if (depth > kMaxGroupNesting) throw Error("groups are nested more than 256 deep");
    const std::vector<Link> links = links_of(id);
    std::vector<Attribute>& attributes = add_object(path).attributes = read_attributes(*file, id);
    // Nothing else would show that an empty group exists.
    if (depth > 0 && links.empty()) attributes.push_back({"(empty group)", ""});
    ++group.listings;
    group.is_ancestor = true;
    for (const Link& link : links) {
      const std::string child = child_path(path, link.name);
      try {
        if (add_from_cache(*file, link, child)) continue;
        const Id target = follow(id, link, child);
        if (target.is_open()) visit(target, child, depth + 1);
      } catch (const Error& error) {
        add_object(child).variables = {unreadable(child, error.what())};
      }
    }
    group.is_ancestor = false;
  }

  bool add_from_cache(const File& file, const Link& link, const std::string& path) {
    if (link.info.type != H5L_TYPE_HARD) return false;
    std::optional<HeaderCache::Entry> dataset = header_cache_.find(file, link.info.u.address);
    if (!dataset) return false;
    Object object;
    object.path = path;
    object.attributes = std::move(dataset->attributes);
    add_variables(std::move(dataset->storage), object);
    tree_.objects.push_back(std::move(object));
    return true;
  }

  // Opens the link's target, or else records that there is none.
  Id follow(hid_t group, const Link& link, const std::string& path) {
    constexpr std::string_view kAction = "open it";
    if (link.info.type == H5L_TYPE_HARD)
      return {H5Oopen_by_addr(group, link.info.u.address), kAction};
    if (link.info.type != H5L_TYPE_SOFT && link.info.type != H5L_TYPE_EXTERNAL) {
      add_unreachable(
          path, fmt::format("a target of user-defined kind {}", static_cast<int>(link.info.type)));
      return {};
    }
    std::vector<char> value(link.info.u.val_size + 1);
    check(H5Lget_val(group, link.name.c_str(), value.data(), link.info.u.val_size, H5P_DEFAULT),
          kAction);
    std::string target = value.data();

    if (link.info.type == H5L_TYPE_EXTERNAL) {
      const char* file_name = nullptr;
      const char* object_name = nullptr;
      check(H5Lunpack_elink_val(value.data(), link.info.u.val_size, nullptr, &file_name,
                                &object_name),
            kAction);
      target = fmt::format("{} in {}", object_name, file_name);
    }
    // A soft link may lead through an external one.
    left_the_file_ = false;
    const hid_t id = H5Oopen(group, link.name.c_str(), access_);
    if (id >= 0 || !failed_for_lack_of_target()) return {id, "follow the link to " + target};
    if (left_the_file_) {
      add_unreachable(path, target);
    } else {
      add_dangling(path, target);
    }
    return {};
  }

  bool left_the_file_ = false;
  Id access_ = link_access(&left_the_file_);
  Tree tree_;
  HeaderCache header_cache_;
  // By the library's number for each file.
  std::map<unsigned long, std::shared_ptr<const File>> files_;
  std::map<std::pair<unsigned long, haddr_t>, Group> groups_;
};

}  // namespace

Tree walk(const std::shared_ptr<const InputFile>& input) {
  const LibraryLock lock;
  return Walker().run(input);
}

}  // namespace repdiff::hdf5
