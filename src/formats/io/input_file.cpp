#include "formats/io/input_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "formats/io/mount.h"
#include "model/error.h"

namespace repdiff {
namespace {

[[noreturn]] void throw_errno(std::string_view action) {
  throw Error(fmt::format("{}: {}", action, std::generic_category().message(errno)));
}

void write_all(std::span<const std::byte> bytes, int to, const std::string& to_path) {
  while (!bytes.empty()) {
    const ssize_t put = ::write(to, bytes.data(), bytes.size());
    if (put < 0) throw_errno(fmt::format("cannot copy it to {} (set TMPDIR)", to_path));
    bytes = bytes.subspan(static_cast<std::size_t>(put));
  }
}

}  // namespace

// Both delegate, so that the destructor tidies up if they throw.
InputFile::InputFile(std::string name, const NextBytes& next) : InputFile() {
  name_ = std::move(name);
  make_temporary_file(next);
}

InputFile::InputFile(std::string name) : InputFile() {
  name_ = std::move(name);
  const bool standard_input = name_ == "-";
  const std::string local = local_path(name_);
  descriptor_ = standard_input ? ::dup(STDIN_FILENO) : ::open(local.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0 || ::fstat(descriptor_, &opened_) != 0) throw_errno("cannot open");
  if (S_ISDIR(opened_.st_mode)) throw Error("is a directory, not a file");
  if (S_ISCHR(opened_.st_mode) || S_ISBLK(opened_.st_mode)) {
    throw Error("is a terminal or a device, not a file or a pipe");
  }
  // A deleted file, reached through /dev/fd, has no path.
  const bool may_lack_path =
      opened_.st_nlink == 0 || local.starts_with("/dev/") || local.starts_with("/proc/");
  if (std::error_code no_path;
      !standard_input && S_ISREG(opened_.st_mode) &&
      (!may_lack_path || !std::filesystem::canonical(local, no_path).empty())) {
    read_head();
    return;
  }
  std::vector<std::byte> buffer(std::size_t{1} << 18);
  make_temporary_file([&] {
    const ssize_t got = ::read(descriptor_, buffer.data(), buffer.size());
    if (got < 0) throw_errno("cannot read");
    return std::span(buffer).first(static_cast<std::size_t>(got));
  });
}

void InputFile::make_temporary_file(const NextBytes& next) {
  const std::string& path = temporary_.emplace().path();
  const std::string folder = std::filesystem::path(path).parent_path().parent_path();
  const int copy = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (copy < 0) throw_errno(fmt::format("cannot create a file in {} (set TMPDIR)", folder));
  try {
    for (auto bytes = next(); !bytes.empty(); bytes = next()) write_all(bytes, copy, folder);
  } catch (...) {
    ::close(copy);
    throw;
  }
  if (const int source = std::exchange(descriptor_, copy); source >= 0) ::close(source);
  if (::fstat(descriptor_, &opened_) != 0) throw_errno("cannot read");
}

void InputFile::read_head() {
  constexpr std::size_t kHeadBytes = 1024;
  head_ = read_some(0, kHeadBytes);
}

InputFile::~InputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

// Only on demand, since it takes a system call for each directory above the file.
std::string InputFile::path() const {
  return temporary_ ? temporary_->path() : std::filesystem::canonical(local_path(name_)).string();
}

void InputFile::read(std::uint64_t offset, std::span<std::byte> into) const {
  if (offset > size() || into.size() > size() - offset) {
    throw Error(fmt::format("truncated: {} bytes are expected at offset {}, but the file has {}",
                            into.size(), offset, size()));
  }
  if (offset + into.size() <= head_.size()) {
    std::ranges::copy(std::as_bytes(std::span(head_)).subspan(offset, into.size()), into.begin());
    return;
  }
  while (!into.empty()) {
    const ssize_t got = ::pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (got < 0) throw_errno("cannot read");
    if (got == 0) throw Error("the file shrank while it was being read");
    into = into.subspan(static_cast<std::size_t>(got));
    offset += static_cast<std::uint64_t>(got);
  }
}

std::string InputFile::read_some(std::uint64_t offset, std::size_t count) const {
  if (offset >= size()) return {};
  std::string bytes(std::min<std::uint64_t>(count, size() - offset), '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

bool InputFile::is_alias_of(const InputFile& other) const {
  const auto spelt = [](const std::string& name) {
    return std::filesystem::absolute(name).lexically_normal();
  };
  return opened_.st_ino == other.opened_.st_ino && opened_.st_dev == other.opened_.st_dev &&
         name_ != "-" && other.name_ != "-" && spelt(name_) != spelt(other.name_) &&
         path() == other.path() && !is_named_by_content(path());
}

bool is_named_by_content(const std::string& path) {
  std::string hash = std::filesystem::path(path).filename();
  // git-annex has "SHA256E-s120--HASH.nc".
  if (const std::size_t dashes = hash.find("--");
      dashes != hash.npos &&
      (hash.starts_with("SHA") || hash.starts_with("MD5") || hash.starts_with("BLAKE")))
    hash = hash.substr(dashes + 2, hash.find('.', dashes) - dashes - 2);
  return hash.size() >= 30 && hash.find_first_not_of("0123456789abcdef") == hash.npos;
}

void InputFile::check_unchanged() const {
  struct stat now {};
  if (::fstat(descriptor_, &now) != 0) throw_errno("cannot read");
  if (now.st_size < opened_.st_size) throw Error("the file shrank while it was being read");
  if (now.st_size != opened_.st_size || now.st_mtim.tv_sec != opened_.st_mtim.tv_sec ||
      now.st_mtim.tv_nsec != opened_.st_mtim.tv_nsec) {
    throw Error("the file was written to while it was being read");
  }
}

}  // namespace repdiff
