#include "compare/run.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <filesystem>

#include "compare/files.h"
#include "compare/listing.h"
#include "compare/map.h"
#include "model/text.h"

namespace repdiff {
namespace {

// How many pairs may be open at once. Each takes a few descriptors, and more if it has links.
std::size_t open_pairs_limit() {
  constexpr rlim_t kPerPair = 16;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / kPerPair, 1, tbb::this_task_arena::max_concurrency());
}

class DirectoryRun {
 public:
  DirectoryRun(RunResult& run, const Settings& settings, Usage& usage)
      : run_(run), settings_(settings), usage_(usage) {}

  void compare() {
    std::vector<ListedFile> files = list_files(run_.a, run_.b, settings_.file_selection);
    allow_absent(files, Presence::only_in_a, &Terms::allow_missing, "missing from B, as allowed");
    allow_absent(files, Presence::only_in_b, &Terms::allow_extra, "only in B, as allowed");
    Progress* progress = settings_.resources.progress;
    if (progress != nullptr) progress->files.total = files.size();

    run_.files.resize(files.size());
    std::atomic<std::size_t> next = 0;
    tbb::parallel_for(std::size_t{0}, open_pairs_limit(), [&](std::size_t /*slot*/) {
      for (std::size_t i = next++; i < files.size(); i = next++) {
        // Isolated, or a thread that waits for its tiles would start on other files meanwhile.
        tbb::this_task_arena::isolate([&] { run_.files[i] = compare_listed(files[i], 0); });
        if (progress != nullptr) ++progress->files.done;
      }
    });
    excuse(
        run_.files,
        [](const FileResult& file) {
          return file.verdict <= Verdict::close && file.variables.empty();
        },
        &FileResult::name, "file", "with no selected variable", run_.warnings);
    if (settings_.wants_maps) add_maps();
  }

 private:
  Scope scope_of(const std::string& name) const { return {settings_, usage_, name, true}; }

  void allow_absent(std::vector<ListedFile>& files, Presence presence, bool Terms::*allowed,
                    std::string_view where) {
    const auto excused = [&](const ListedFile& file) {
      return file.presence == presence && file.error.empty() &&
             scope_of(file.name).ruling_for_file().terms.*allowed;
    };
    excuse(files, excused, &ListedFile::name, "file", where, run_.warnings);
  }

  FileResult compare_listed(const ListedFile& file, std::size_t maps) const {
    FileResult result;
    result.a = std::filesystem::path(run_.a) / file.name;
    result.b = std::filesystem::path(run_.b) / file.name;
    if (!file.error.empty()) {
      result.verdict = Verdict::error;
      result.reason = file.error;
    } else if (file.presence != Presence::both) {
      result.verdict = Verdict::different;
      result.reason = file.presence == Presence::only_in_a ? "missing from B" : "only in B";
    } else {
      result = compare_files(result.a, result.b, scope_of(file.name), maps);
    }
    result.name = file.name;
    result.presence = file.presence;
    return result;
  }

  // Which files are worst is known only now, so they are read again.
  void add_maps() {
    constexpr std::size_t kFiles = 3;
    std::vector<std::pair<std::pair<Verdict, double>, FileResult*>> ranked;
    for (FileResult& file : run_.files) {
      std::optional<std::pair<Verdict, double>> best;
      for (const VariableResult& variable : file.variables)
        best = std::max(best, map_priority(variable));
      if (best) ranked.emplace_back(*best, &file);
    }
    std::ranges::stable_sort(ranked,
                             [](const auto& x, const auto& y) { return x.first > y.first; });
    ranked.resize(std::min(ranked.size(), kFiles));
    for (const auto& [priority, file] : ranked) {
      FileResult again = compare_listed({file->name}, kMaps / ranked.size());
      if (again.verdict >= file->verdict) *file = std::move(again);
    }
  }

  RunResult& run_;
  const Settings& settings_;
  Usage& usage_;
};

void compare_into(RunResult& run, const Settings& settings, Usage& usage) {
  if (is_directory(run.a) != is_directory(run.b)) {
    const std::string& other = is_directory(run.a) ? run.b : run.a;
    std::error_code unknown;
    throw Error(fmt::format(
        "{} is a directory, but {} {}", is_directory(run.a) ? run.a : run.b, other,
        std::filesystem::exists(other, unknown) ? "is not; give two files or two directories"
                                                : "does not exist"));
  }
  if (run.directories) {
    DirectoryRun(run, settings, usage).compare();
  } else {
    run.files.push_back(
        compare_files(run.a, run.b, {settings, usage, run.a}, settings.wants_maps ? kMaps : 0));
  }
  for (const FileResult& file : run.files) run.verdict = std::max(run.verdict, file.verdict);
  // What a setting was meant for may lie in a file that could not be read.
  if (run.verdict == Verdict::error) return;
  for (std::string& warning : usage.idle_rule_warnings())
    run.warnings.push_back(std::move(warning));
  if (run.files.empty()) {
    usage.check_only();
    throw Error(fmt::format("nothing to compare: nothing in {} and {} is both selected and in both",
                            run.a, run.b));
  }
  // Or in a file that the other side lacks.
  const auto is_paired = [](const FileResult& file) { return file.presence == Presence::both; };
  if (!run.directories || !std::ranges::all_of(run.files, is_paired)) return;
  usage.check_only();
  usage.check_by();
}

}  // namespace

bool is_directory(const std::string& path) {
  std::error_code unknown;
  return path != "-" && std::filesystem::is_directory(path, unknown);
}

RunResult compare_paths(const std::string& a, const std::string& b, const Settings& settings) {
  RunResult run;
  run.a = a;
  run.b = b;
  run.directories = is_directory(a) && is_directory(b);
  run.tolerance = settings.terms.tolerance;
  run.policy = settings.policy_path;
  Usage usage(settings);
  try {
    compare_into(run, settings, usage);
  } catch (const std::exception& error) {
    run.verdict = Verdict::error;
    run.error = error.what();
  }
  return run;
}

}  // namespace repdiff
