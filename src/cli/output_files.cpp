#include "cli/output_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "model/error.h"

namespace repdiff {

namespace fs = std::filesystem;

const ReportFormat& format_for_file(const std::string& path) {
  std::vector<std::string_view> extensions;
  for (const ReportFormat& format : report_formats()) {
    if (format.extension.empty()) continue;
    if (path.ends_with(format.extension)) return format;
    extensions.push_back(format.extension);
  }
  throw Error(fmt::format("--report {} needs one of these extensions: {}", path,
                          fmt::join(extensions, " ")));
}

void check_output_path(const std::string& path, const std::vector<std::string>& inputs) {
  std::error_code absent;
  const fs::path folder = fs::absolute(path).parent_path();
  if (!fs::is_directory(folder, absent))
    throw Error(fmt::format("cannot write {}: there is no directory {}", path, folder.string()));
  if (!fs::exists(path, absent)) return;
  if (!fs::is_regular_file(path, absent))
    throw Error(fmt::format("cannot write {}: it is not a regular file", path));
  for (const std::string& input : inputs) {
    if (fs::equivalent(path, input == "-" ? "/dev/stdin" : input, absent)) {
      throw Error(fmt::format("will not write {}, because it is the input {}", path, input));
    }
  }
}

void write_atomically(const std::string& path, const std::function<void(const TextSink&)>& write) {
  const auto require = [&](bool succeeded) {
    if (succeeded) return;
    throw Error(fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
  };
  // Through a link, rather than in its place.
  const std::string target = fs::weakly_canonical(path);
  const std::string draft = fmt::format("{}.{}.tmp", target, ::getpid());
  std::FILE* file = std::fopen(draft.c_str(), "wx");
  require(file != nullptr);
  try {
    write([&](std::string_view text) {
      require(std::fwrite(text.data(), 1, text.size(), file) == text.size());
    });
    require(std::fflush(file) == 0 && ::fsync(::fileno(file)) == 0);
    require(std::fclose(std::exchange(file, nullptr)) == 0);
    require(std::rename(draft.c_str(), target.c_str()) == 0);
  } catch (...) {
    if (file != nullptr) std::fclose(file);
    std::remove(draft.c_str());
    throw;
  }
}

void write_atomically(const std::string& path, std::string_view text) {
  write_atomically(path, [&](const TextSink& out) { out(text); });
}

}  // namespace repdiff
