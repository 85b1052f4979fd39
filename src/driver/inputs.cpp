#include "driver/inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <span>

#include "execute/communicator.h"
#include "model/text.h"

namespace repdiff {

template <class Action>
void OpenFiles::attempt(File& file, Action action) {
  try {
    naming_file(file.name, action);
  } catch (const Error& error) {
    file.failure = error.what();
    file.input.reset();
  }
}

OpenFiles::OpenFiles(const FileSet& names, const Scope& scope, Communicator* communicator)
    : communicator_(communicator) {
  const Settings& settings = scope.settings;
  files_.push_back({names.a});
  for (const std::string& name : names.others) files_.push_back({name});
  files_.push_back({names.truth});

  const ReadOptions of_a = scope.reading();
  ReadOptions of_others = of_a;
  if (settings.broadcast) of_others.raw.shape.reset();
  ReadOptions of_truth = of_a;
  of_truth.raw.records.clear();
  of_truth.raw.type = settings.truth_type;
  of_truth.raw.overrules_extensions = settings.truth_type && !scope.in_directory;
  of_truth.keeps_digits = true;

  // All at once, since listing can take as long as comparing.
  tbb::parallel_for(std::size_t{0}, files_.size() - (names.truth.empty() ? 1 : 0),
                    [&](std::size_t i) {
                      File& file = files_[i];
                      const ReadOptions& options = i == 0                     ? of_a
                                                   : i <= names.others.size() ? of_others
                                                                              : of_truth;
                      attempt(file, [&] {
                        if (const auto known = settings.unreadable.find(file.name);
                            known != settings.unreadable.end())
                          throw Error(known->second);
                        file.input.emplace(file.name, options, scope.in_directory);
                      });
                    });
  File& a = files_.front();
  for (File& other : std::span(files_).subspan(1)) {
    if (!a.input || !other.input) continue;
    attempt(other, [&] {
      other.input->read_like(*a.input);
      other.input->check_beside(*a.input);
    });
    if (other.input) attempt(a, [&] { a.input->check_beside(*other.input); });
  }
  check_seen_alike();
}

std::string OpenFiles::failure(std::size_t run) const {
  return failures_text({files_.front().failure, files_[1 + run].failure, files_.back().failure});
}

std::vector<std::size_t> OpenFiles::readable() const {
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run + 2 < files_.size(); ++run) {
    if (failure(run).empty()) runs.push_back(run);
  }
  return runs;
}

Inputs OpenFiles::datasets() const {
  const auto dataset_of = [](const File& file) {
    return file.input ? file.input->dataset() : nullptr;
  };
  Inputs inputs{dataset_of(files_.front()), {}, dataset_of(files_.back())};
  for (const std::size_t run : readable()) inputs.runs.push_back(dataset_of(files_[1 + run]));
  return inputs;
}

void OpenFiles::close() {
  for (File& file : files_) {
    if (!file.input) continue;
    // A damaged file can crash its library even as it is closed.
    attempt(file, [&] {
      file.input->check_unchanged();
      file.input.reset();
    });
  }
  check_seen_alike();
}

void OpenFiles::check_seen_alike() const {
  if (communicator_ == nullptr) return;
  std::vector<std::string> views;
  for (const File& file : files_) {
    if (!file.failure.empty()) views.push_back(file.failure);
    if (!file.input) continue;
    const Dataset& dataset = *file.input->dataset();
    views.push_back(fmt::format("{}: {} and {}", file.name,
                                count_text(dataset.file->size(), "byte"),
                                count_text(dataset.variables.size(), "variable")));
  }
  check_agreement(communicator_, fmt::format("{}", fmt::join(views, "; ")));
}

}  // namespace repdiff
