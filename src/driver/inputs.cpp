#include "driver/inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include "model/text.h"

namespace repdiff {
namespace {

void open(Opened& file, const ReadOptions& options, const Scope& scope) {
  file.attempt([&] {
    const auto& unreadable = scope.settings.unreadable;
    if (const auto known = unreadable.find(file.name); known != unreadable.end())
      throw Error(known->second);
    file.input.emplace(file.name, options, scope.in_directory);
  });
}

std::vector<Opened*> files_in(std::vector<Party>& parties) {
  std::vector<Opened*> files;
  for (Party& party : parties) {
    files.push_back(&party.a);
    for (Opened& other : party.others) files.push_back(&other);
    files.push_back(&party.truth);
  }
  return files;
}

void check_seen_alike(std::vector<Party>& parties, Communicator* communicator) {
  if (communicator == nullptr) return;
  std::vector<std::string> views;
  for (const Opened* file : files_in(parties)) {
    if (!file->failure.empty()) views.push_back(file->failure);
    if (!file->input) continue;
    views.push_back(fmt::format("{}: {} and {}", file->name,
                                count_text(file->input->file().size(), "byte"),
                                count_text(file->input->dataset().variables.size(), "variable")));
  }
  check_agreement(communicator, fmt::format("{}", fmt::join(views, "; ")));
}

}  // namespace

std::vector<Party> open_inputs(const FileSet& names, const Scope& scope,
                               Communicator* communicator) {
  const Settings& settings = scope.settings;
  Party all{{names.a}, {names.truth}};
  for (const std::string& name : names.others) all.others.push_back({{name}, all.others.size()});
  const ReadOptions of_a = scope.reading();
  ReadOptions of_others = of_a;
  if (settings.broadcast) of_others.raw.shape.reset();
  ReadOptions of_truth = of_a;
  of_truth.raw.records.clear();
  of_truth.raw.type = settings.truth_type;
  of_truth.raw.overrules_extensions = settings.truth_type && !scope.in_directory;
  of_truth.keeps_digits = true;

  // All at once, since listing can take as long as comparing.
  const std::size_t count = names.others.size();
  tbb::parallel_for(std::size_t{0}, count + (names.truth.empty() ? 1 : 2), [&](std::size_t i) {
    if (i == 0) return open(all.a, of_a, scope);
    i <= count ? open(all.others[i - 1], of_others, scope) : open(all.truth, of_truth, scope);
  });
  std::vector<Party> parties = form_parties(std::move(all), settings);
  check_seen_alike(parties, communicator);
  return parties;
}

void close_inputs(std::vector<Party>& parties, Communicator* communicator) {
  for (Opened* file : files_in(parties)) {
    // A damaged file can crash its library even as it is closed.
    file->change([&](Input& input) {
      input.check_unchanged();
      file->input.reset();
    });
  }
  check_seen_alike(parties, communicator);
}

}  // namespace repdiff
