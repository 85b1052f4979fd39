// libarchive only reads. Files are written here, each below real folders: symbolic links come last,
// and lead nowhere outside.
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <filesystem>
#include <memory>
#include <vector>

#include "formats/archive/reader.h"
#include "formats/io/companion.h"

namespace repdiff::packed {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxMembers = 1'000'000;
constexpr int kMaxDepth = 64;

// libarchive converts names to the thread's character set, and drops those that do not fit.
class Utf8Locale {
 public:
  Utf8Locale() : own_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), outer_(::uselocale(own_)) {}
  ~Utf8Locale() {
    ::uselocale(outer_);
    if (own_ != nullptr) ::freelocale(own_);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

 private:
  locale_t own_;
  locale_t outer_;
};

// Without a leading "/", as tar has it. Empty for the archive's root.
fs::path member_path(const char* name) {
  if (name == nullptr) throw Error("the name of a member cannot be read");
  fs::path path;
  int depth = 0;
  for (const fs::path& part : fs::path(name).relative_path()) {
    if (part == "..") throw Error(fmt::format("the name of its member {} has \"..\"", name));
    if (part.empty() || part == ".") continue;
    if (++depth > kMaxDepth)
      throw Error(fmt::format("it has over {} levels of folders", kMaxDepth));
    path /= part;
  }
  return path;
}

// Also if it holds only empty folders.
void remove_if_empty(const fs::path& folder) {
  const auto is_folder = [](const fs::directory_entry& entry) {
    return !entry.is_symlink() && entry.is_directory();
  };
  if (is_directory(folder) && std::all_of(fs::recursive_directory_iterator(folder), {}, is_folder))
    fs::remove_all(folder);
}

class Unpacker {
 public:
  Unpacker(const InputFile& file, fs::path folder) : file_(file), folder_(std::move(folder)) {}

  bool unpack(Codec codec) {
    open(codec);
    // Where the last member ends.
    la_int64_t end = 0;
    bool has_root = false;
    archive_entry* entry = nullptr;
    for (int members = 1; has_more(archive_read_next_header(reader_.get(), &entry)); ++members) {
      if (members > kMaxMembers) throw Error("it has more than a million members");
      member_ = member_path(archive_entry_pathname(entry));
      has_root |= member_.empty();
      add(entry);
      has_more(archive_read_data_skip(reader_.get()));
      end = archive_filter_bytes(reader_.get(), 0);
      member_.clear();
    }
    if (archive_format(reader_.get()) != ARCHIVE_FORMAT_ZIP &&
        archive_filter_bytes(reader_.get(), 0) == end)
      throw Error("truncated: the end of the archive is missing");
    if (archive_file_count(reader_.get()) == 0) throw Error("the archive is empty");
    for (const auto& [name, target] : links_) {
      member_ = name;
      check_written(::symlink(target.c_str(), (folder_ / name).c_str()) == 0);
    }
    remove_if_empty(folder_ / "__MACOSX");
    return has_root;
  }

 private:
  void open(Codec codec) {
    archive* const reader = reader_.get();
    if (reader == nullptr) throw std::bad_alloc();
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip_seekable(reader);
    // Otherwise whatever follows the first end mark goes unread.
    archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
    if (codec == Codec::none) {
      if (file_.read_some(0, 4) != "PK\3\4") archive_read_set_format(reader, ARCHIVE_FORMAT_TAR);
      ::lseek(file_.descriptor(), 0, SEEK_SET);
      has_more(archive_read_open_fd(reader, file_.descriptor(), std::size_t{1} << 18));
    } else {
      next_ = decompress(file_, codec);
      has_more(archive_read_open(reader, this, nullptr, supply, nullptr));
    }
  }

  static la_ssize_t supply(archive* /*reader*/, void* unpacker, const void** block) {
    Unpacker& self = *static_cast<Unpacker*>(unpacker);
    try {
      const std::span<const std::byte> bytes = self.next_();
      *block = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  // Throws Error for any status but success and the end.
  bool has_more(int status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status == ARCHIVE_OK || status == ARCHIVE_EOF) return status == ARCHIVE_OK;
    const char* cause = archive_error_string(reader_.get());
    throw Error(fmt::format("cannot unpack {}: {}", member_.empty() ? "it" : member_.string(),
                            cause == nullptr ? "it is truncated or damaged" : cause));
  }

  void check_written(bool has_worked) const {
    if (has_worked) return;
    const int cause = errno;
    if (cause == EEXIST || cause == ENOTDIR)
      throw Error(fmt::format("the name {} clashes with another member's", member_.string()));
    throw Error(fmt::format("cannot unpack {} into {} (set TMPDIR): {}", member_.string(),
                            folder_.parent_path().parent_path().string(),
                            std::generic_category().message(cause)));
  }

  void make_folders(const fs::path& name) const {
    fs::path path = folder_;
    for (const fs::path& part : name) {
      path /= part;
      check_written(::mkdir(path.c_str(), 0700) == 0 || (errno == EEXIST && is_directory(path)));
    }
  }

  void add(archive_entry* entry) {
    const auto type = archive_entry_filetype(entry);
    if (type == AE_IFDIR) return make_folders(member_);
    make_folders(member_.parent_path());
    const fs::path path = folder_ / member_;
    if (const char* twin = archive_entry_hardlink(entry)) return add_hard_link(member_path(twin));
    if (type == AE_IFREG) return write(entry, path);
    const char* target = archive_entry_symlink(entry);
    if (type == AE_IFLNK && target != nullptr) return add_link(target);
    // A directory's listing refuses a pipe, unless the user leaves it out.
    check_written(::mkfifo(path.c_str(), 0600) == 0);
  }

  void add_link(const fs::path& target) {
    const fs::path end = (member_.parent_path() / target).lexically_normal();
    // One that leads outside becomes a loop, which is refused in the same way.
    const bool is_inside = !end.empty() && end.is_relative() && *end.begin() != "..";
    links_.emplace_back(member_, folder_ / (is_inside ? end : member_));
  }

  void add_hard_link(const fs::path& twin) const {
    if (!is_regular_file(folder_ / twin)) {
      throw Error(fmt::format("{} is a hard link to {}, which is not a file in it",
                              member_.string(), twin.string()));
    }
    // tar stores a file that it is given twice as a link to itself.
    if (twin != member_)
      check_written(::link((folder_ / twin).c_str(), (folder_ / member_).c_str()) == 0);
  }

  void write(archive_entry* entry, const fs::path& path) {
    const la_int64_t size = archive_entry_size(entry);
    check_expansion(file_, static_cast<std::uint64_t>(size));
    check_expansion(file_, expanded_ += static_cast<std::uint64_t>(size));
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "wxe"), std::fclose);
    check_written(file != nullptr);
    const int descriptor = ::fileno(file.get());
    const void* block = nullptr;
    std::size_t count = 0;
    la_int64_t offset = 0;
    while (has_more(archive_read_data_block(reader_.get(), &block, &count, &offset))) {
      std::string_view bytes(static_cast<const char*>(block), count);
      if (offset < 0 || offset > size || std::ssize(bytes) > size - offset)
        throw Error(fmt::format("{} is larger than the archive says", member_.string()));
      while (!bytes.empty()) {
        const ssize_t put = ::pwrite(descriptor, bytes.data(), bytes.size(), offset);
        check_written(put >= 0);
        bytes.remove_prefix(static_cast<std::size_t>(put));
        offset += put;
      }
    }
    // A sparse file may end in a hole.
    check_written(::ftruncate(descriptor, size) == 0);
    // Else these, which a zip file has below __MACOSX, would keep a top folder from being alone.
    if (holds_macos_attributes(path)) fs::remove(path);
  }

  const InputFile& file_;
  fs::path folder_;
  InputFile::NextBytes next_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
  fs::path member_;
  std::vector<std::pair<fs::path, fs::path>> links_;
  std::uint64_t expanded_ = 0;
};

}  // namespace

bool unpack(const InputFile& file, Codec codec, const std::string& folder) {
  const LibraryCall call;
  const Utf8Locale locale;
  return Unpacker(file, folder).unpack(codec);
}

}  // namespace repdiff::packed
