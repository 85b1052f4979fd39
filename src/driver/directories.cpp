#include "driver/directories.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "adapt/renaming_hint.h"
#include "driver/files.h"
#include "driver/listing.h"
#include "engine/map.h"
#include "execute/communicator.h"
#include "formats/input.h"
#include "formats/io/mount.h"
#include "judge/file.h"
#include "model/text.h"

namespace repdiff {
namespace {

namespace fs = std::filesystem;

// How many sets of files may be open at once. Each file takes a few descriptors, and more if it has
// links.
std::size_t open_sets_limit(std::size_t files_each) {
  constexpr rlim_t kPerFile = 8;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / (kPerFile * files_each), 1,
                            tbb::this_task_arena::max_concurrency());
}

// One path below the directories.
struct Item {
  std::string name;
  // For each run that has an entry for it: its result, which is pending if both sides have it.
  std::vector<FileResult> results{};
  std::string truth{};
};

bool is_pending(const FileResult& file) {
  return file.presence == Presence::both && file.reason.empty();
}

// Of the item's results, those that were pending when it was listed.
std::vector<FileResult*> pending_among(std::vector<FileResult>& results, const Item& item) {
  std::vector<FileResult*> pending;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (is_pending(item.results[i])) pending.push_back(&results[i]);
  }
  return pending;
}

FileSet file_set(const Item& item, std::span<FileResult* const> pending) {
  FileSet names{pending.front()->a, {}, item.truth};
  for (const FileResult* file : pending) names.others.push_back(file->b);
  return names;
}

std::vector<std::string> names_of(const std::vector<ListedFile>& files, Presence presence) {
  std::vector<std::string> names;
  for (const ListedFile& file : files) {
    if (file.presence == presence) names.push_back(file.name);
  }
  return names;
}

class DirectoryRun {
 public:
  DirectoryRun(RunResult& run, const Settings& settings, OptionUsage& usage, SettledFiles settled)
      : run_(run), settings_(settings), usage_(usage), settled_(std::move(settled)) {}

  void compare(Communicator* communicator) {
    const std::vector<Load> loads = list_on_all_ranks(communicator);
    Progress* progress = settings_.resources.progress;
    if (progress != nullptr) progress->files.total = items_.size();

    FileResults found;
    found.files.resize(items_.size());
    const auto together = [&](std::size_t i) {
      std::vector<FileResult> results = compare_item(items_[i], communicator);
      if (communicator->is_root()) found.files[i] = std::move(results);
    };
    distribute(communicator, loads, together, [&](std::span<const std::size_t> batch) {
      std::atomic<std::size_t> next = 0;
      tbb::parallel_for(std::size_t{0}, open_sets_limit(1 + run_.runs.size()), [&](std::size_t) {
        for (std::size_t n = next++; n < batch.size(); n = next++) {
          // Isolated, or a thread that waits for its tiles would start on other files meanwhile.
          tbb::this_task_arena::isolate(
              [&] { found.files[batch[n]] = compare_item(items_[batch[n]], nullptr); });
          if (progress != nullptr) ++progress->files.done;
        }
      });
    });
    found.usage = usage_.marks();
    merge_at_root(communicator, found, [&](FileResults& other) {
      for (std::size_t i = 0; i < items_.size(); ++i) {
        if (!other.files.at(i).empty()) found.files[i] = std::move(other.files[i]);
      }
      usage_.add_marks(other.usage);
    });
    if (!is_root(communicator)) return;
    if (settings_.wants_maps) map_worst(found.files);
    store(found.files);
  }

 private:
  Scope scope_of(const std::string& name) const { return {settings_, usage_, name, true}; }

  // The loads are needed only by a communicator, whose processes must all list the same.
  std::vector<Load> list_on_all_ranks(Communicator* communicator) {
    try {
      list();
    } catch (const std::exception& error) {
      check_agreement(communicator, error.what());
      throw;
    }
    std::vector<Load> loads(items_.size());
    if (communicator == nullptr) return loads;
    constexpr std::uint64_t kOverhead = 1 << 20;
    std::uint64_t bytes = 0;
    std::string listed;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      loads[i].weight = kOverhead;
      for (const FileResult& file : items_[i].results) {
        const std::uint64_t size =
            is_pending(file) ? size_of_file(file.a) + size_of_file(file.b) : 0;
        loads[i].weight += size;
        bytes += size;
        listed += fmt::format("{}\n{}\n{}\n{}\n", file.b, items_[i].truth, file.reason, size);
      }
    }
    check_agreement(
        communicator,
        fmt::format("{} of {}, with the checksum {:x}", count_text(items_.size(), "path"),
                    count_text(bytes, "byte"), std::hash<std::string>()(listed)));
    return loads;
  }

  static std::uint64_t size_of_file(const std::string& path) {
    std::error_code unknown;
    const std::uint64_t size = fs::file_size(local_path(path), unknown);
    return unknown ? 0 : size;
  }

  Tree tree_of(const std::string& root) const {
    return walk_tree(root, settings_.file_selection.exclude, settings_.renamings);
  }

  void warn_once(std::string warning) {
    if (!warning.empty() && std::ranges::count(run_.warnings, warning) == 0)
      run_.warnings.push_back(std::move(warning));
  }

  void list() {
    const Tree a = tree_of(run_.a);
    std::unordered_map<std::string, std::size_t> by_name;
    for (std::size_t run = 0; run < run_.runs.size(); ++run) {
      const std::string& b = run_.runs[run].path;
      const Tree tree = tree_of(b);
      const std::vector<std::string>& only = settings_.file_selection.only;
      std::vector<ListedFile> files = list_files(a, tree, only, settings_.renamings);
      run_.files_left_out += count_unselected(a, tree, files, only, settings_.renamings);
      if (const auto parts = excluded_parts(a, tree, files); !parts.empty()) {
        warn_once(
            fmt::format("--exclude-files does not leave out {}, since a list or an index brings "
                        "all its files; leave their variables out with --exclude",
                        list_text(parts, 3)));
      }
      const std::vector<std::string> missing = names_of(files, Presence::only_in_a);
      const std::string which = run_.runs.size() > 1 ? b : "B";
      warn_once(renaming_hint(missing, names_of(files, Presence::only_in_b)));
      allow_absent(files, Presence::only_in_a, &Criteria::allow_missing,
                   "missing from " + which + ", as allowed");
      allow_absent(files, Presence::only_in_b, &Criteria::allow_extra,
                   "only in " + which + ", as allowed");
      if (!missing.empty() && names_of(files, Presence::only_in_a).empty())
        require_results(missing, names_of(files, Presence::both), b);
      for (const ListedFile& file : files) {
        const auto [found, is_new] = by_name.emplace(file.name, items_.size());
        if (is_new) items_.push_back({file.name});
        items_[found->second].results.push_back(listed_result(file, run));
      }
    }
    // Each run's files come in this order.
    if (run_.runs.size() > 1) std::ranges::stable_sort(items_, natural_less, &Item::name);
    if (!settings_.order.empty())
      sort_by_place(items_,
                    [&](const Item& item) { return settings_.order.place_of_file(item.name); });
    if (!settings_.truth.empty()) find_truths(a);
  }

  void allow_absent(std::vector<ListedFile>& files, Presence presence, bool Criteria::*allowed,
                    std::string_view where) {
    const auto excused = [&](const ListedFile& file) {
      return file.presence == presence && file.error.empty() &&
             scope_of(file.name).resolve_for_file().criteria.*allowed;
    };
    run_.files_left_out +=
        take_out(files, excused, &ListedFile::name, "file", where, run_.warnings);
  }

  // A model that wrote nothing still leaves its settings and logs, or a .gitkeep. A run without
  // any file is refused later.
  void require_results(const std::vector<std::string>& missing,
                       const std::vector<std::string>& present, const std::string& b) const {
    enum Kind : std::uint8_t { kNothing, kText, kTable, kBinary };
    const auto best_of = [&](const std::vector<std::string>& names) {
      Kind best = kNothing;
      for (auto name = names.begin(); name != names.end() && best < kBinary; ++name) {
        const fs::path path = fs::path(run_.a) / *name;
        if (path.filename().string().starts_with('.') || size_of_file(path) == 0) continue;
        const bool is_table =
            name->ends_with(".csv") || name->ends_with(".tsv") || name->ends_with(".dat");
        best = holds_text(path) ? std::max(best, is_table ? kTable : kText) : kBinary;
      }
      return best;
    };
    if (present.empty() || best_of(present) >= std::max(best_of(missing), kText)) return;
    throw Error(fmt::format(
        "nothing to compare: {} lacks all the results, such as {}; if its text files are those, "
        "choose them with --only-files",
        b, missing.front()));
  }

  FileResult listed_result(const ListedFile& file, std::size_t run) const {
    FileResult result;
    result.name = file.name;
    result.run = run;
    result.same_as = run + 1;
    result.presence = file.presence;
    result.a = path_below(run_.a, file.name);
    result.b = path_below(run_.runs[run].path, file.name_in_b);
    if (!file.error.empty()) {
      set_error(result, file.error);
    } else if (file.presence != Presence::both) {
      judge_absence(result);
    }
    return result;
  }

  void find_truths(const Tree& a) {
    const auto truths = pair_with_truths(a, tree_of(settings_.truth), settings_.renamings);
    std::vector<std::string> lacking;
    for (Item& item : items_) {
      if (const auto twin = truths.find(item.name); twin != truths.end()) {
        item.truth = fs::path(settings_.truth) / twin->second;
      } else if (std::ranges::any_of(item.results, is_pending)) {
        lacking.push_back(item.name);
      }
    }
    if (!lacking.empty())
      run_.warnings.push_back(count_text(lacking.size(), "file") +
                              " without true values: " + list_text(lacking, 10));
  }

  std::vector<FileResult> compare_item(const Item& item, Communicator* communicator) {
    if (const auto known = settled_.find(item.name); known != settled_.end())
      return std::move(known->second);
    std::vector<FileResult> results = item.results;
    const std::vector<FileResult*> pending = pending_among(results, item);
    if (pending.empty()) {
      group_extras(results);
      return results;
    }
    std::vector<FileResult> compared =
        compare_files(file_set(item, pending), scope_of(item.name), communicator);
    for (std::size_t i = 0; i < pending.size(); ++i) {
      FileResult& file = compared[i];
      file.name = item.name;
      if (file.is_unnamed && file.variables.size() == 1)
        file.variables.front().is_ordered = settings_.order.place_of_file(item.name).has_value();
      file.run = pending[i]->run;
      if (file.same_as > 0) file.same_as = pending[file.same_as - 1]->run + 1;
      *pending[i] = std::move(file);
    }
    return results;
  }

  // Runs that all add a file to A's may still be identical to one another.
  void group_extras(std::vector<FileResult>& results) const {
    std::vector<FileResult*> extras;
    for (FileResult& file : results) {
      if (file.presence == Presence::only_in_b && file.verdict != Verdict::error)
        extras.push_back(&file);
    }
    if (extras.size() < 2) return;
    FileSet names{extras.front()->b, {}};
    for (const FileResult* file : std::span(extras).subspan(1)) names.others.push_back(file->b);
    const Settings exactly = for_identity(settings_);
    OptionUsage usage(exactly);
    const std::vector<FileResult> compared =
        compare_files(names, {exactly, usage, extras.front()->name, true}, nullptr);
    for (std::size_t i = 0; i < compared.size(); ++i)
      extras[i + 1]->same_as = extras[compared[i].same_as]->run + 1;
  }

  // Which files are worst is known only now, so they are opened again.
  void map_worst(std::vector<std::vector<FileResult>>& results) const {
    constexpr std::size_t kFiles = 3;
    std::vector<std::pair<std::pair<Verdict, double>, std::size_t>> ranked;
    for (std::size_t i = 0; i < results.size(); ++i) {
      std::optional<std::pair<Verdict, double>> best;
      for (const FileResult& file : results[i]) {
        for (const VariableResult& variable : file.variables)
          best = std::max(best, map_priority(variable));
      }
      if (best) ranked.emplace_back(*best, i);
    }
    std::ranges::stable_sort(ranked,
                             [](const auto& x, const auto& y) { return x.first > y.first; });
    ranked.resize(std::min(ranked.size(), kFiles));
    for (const auto& [priority, i] : ranked) {
      const std::vector<FileResult*> pending = pending_among(results[i], items_[i]);
      map_files(file_set(items_[i], pending), scope_of(items_[i].name), pending,
                kMaps / ranked.size());
    }
  }

  void store(std::vector<std::vector<FileResult>>& results) {
    std::vector<FileResult>& files = run_.files;
    files.reserve(results.size() * run_.runs.size());
    for (std::vector<FileResult>& of_item : results)
      std::ranges::move(of_item, std::back_inserter(files));
    if (run_.runs.size() > 1) std::ranges::stable_sort(files, {}, &FileResult::run);
    const auto has_no_variables = [](const FileResult& file) {
      return file.verdict <= Verdict::close && file.variables.empty();
    };
    run_.files_left_out +=
        take_out(files, has_no_variables, run_.runs.size() > 1 ? &FileResult::b : &FileResult::name,
                 "file", "with no selected variable", run_.warnings);
  }

  RunResult& run_;
  const Settings& settings_;
  OptionUsage& usage_;
  SettledFiles settled_;
  std::vector<Item> items_;
};

}  // namespace

void compare_directories(RunResult& run, const Settings& settings, OptionUsage& usage,
                         Communicator* communicator, SettledFiles settled) {
  DirectoryRun(run, settings, usage, std::move(settled)).compare(communicator);
}

}  // namespace repdiff
