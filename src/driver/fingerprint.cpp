#include "driver/fingerprint.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "driver/archives.h"
#include "driver/inputs.h"
#include "driver/listing.h"
#include "driver/paths.h"
#include "execute/communicator.h"
#include "execute/sketch.h"
#include "formats/fingerprint/record.h"
#include "formats/fingerprint/write.h"
#include "formats/io/mount.h"
#include "judge/assumed_type.h"
#include "options/scope.h"

namespace repdiff {
namespace {

using Lines = std::function<std::string(std::size_t, Communicator*)>;

// Joins the lines of all items, wherever each was made. Throws the first item's Error, in all
// processes.
std::string gather(const std::vector<Load>& loads, const Lines& lines_of,
                   Communicator* communicator) {
  // A letter that no line starts with.
  constexpr char kFailure = '!';
  std::vector<std::string> texts(loads.size());
  const auto make = [&](std::size_t i, Communicator* together) {
    try {
      texts[i] = lines_of(i, together);
    } catch (const std::exception& error) {
      texts[i] = kFailure + std::string(error.what());
    }
    if (!is_root(together)) texts[i].clear();
  };
  distribute(
      communicator, loads, [&](std::size_t i) { make(i, communicator); },
      [&](std::span<const std::size_t> batch) {
        tbb::parallel_for(std::size_t{0}, batch.size(),
                          [&](std::size_t i) { make(batch[i], nullptr); });
      });
  merge_at_root(communicator, texts, [&](std::vector<std::string>& other) {
    for (std::size_t i = 0; i < texts.size(); ++i) texts[i] += other.at(i);
  });
  const auto failed = std::ranges::find_if(
      texts, [](const std::string& text) { return text.starts_with(kFailure); });
  const std::string failure = value_from_root(communicator, failed == texts.end() ? "" : *failed);
  if (!failure.empty()) throw Error(failure.substr(1));
  return std::accumulate(texts.begin(), texts.end(), std::string());
}

std::string variable_lines(const Dataset& dataset, const Scope& scope, Communicator* communicator) {
  std::vector<const Variable*> chosen;
  for (const Variable& variable : dataset.variables) {
    if (dataset.is_unnamed || scope.selection().includes(variable)) chosen.push_back(&variable);
  }
  if (chosen.empty() && !scope.in_directory)
    throw Error(dataset.label + ": it holds no variable that is selected");
  if (!dataset.keep_order && dataset.ordered == 0)
    std::ranges::stable_sort(chosen, natural_less, &Variable::name);
  const Resources& resources = scope.settings.resources;
  std::vector<Load> loads;
  for (const Variable* variable : chosen) {
    if (!variable->read_error().empty())
      throw Error(fmt::format("{}: {}: {}; --exclude leaves it out", dataset.label, variable->name,
                              variable->read_error()));
    const std::uint64_t count = element_count(variable->shape);
    loads.push_back({count * size_of(variable->encoding.type) + 1,
                     element_count(variable->chunk_shape) <= count / 4});
    if (resources.progress != nullptr) resources.progress->elements.total += count;
  }
  const auto line_of = [&](std::size_t i, Communicator* together) {
    const Variable& variable = *chosen[i];
    check_assumed_type({dataset.label, variable});
    const auto sketch = fingerprint::is_kept_whole(variable)
                            ? nullptr
                            : sketch_of({dataset.label, variable}, resources, together);
    return naming_file(dataset.label,
                       [&] { return fingerprint::variable_line(variable, sketch.get()); });
  };
  return fingerprint::dataset_lines(dataset, chosen, scope.reading()) +
         gather(loads, line_of, communicator);
}

std::string file_lines(const std::string& path, const Scope& scope, Communicator* communicator) {
  OpenFiles files({path, {}}, scope, communicator);
  DatasetPtr dataset = files.datasets().a;
  if (!dataset) throw Error(files.failure_of_a());
  if (dataset->is_untyped() && !scope.in_directory) throw unknown_format(*dataset);
  scope.usage.note_variables(dataset->variables);
  std::string lines = fingerprint::is_kept_as_text(*dataset)
                          ? fingerprint::text_lines(*dataset->file)
                          : variable_lines(*dataset, scope, communicator);
  dataset.reset();
  files.close();
  if (!files.failure_of_a().empty()) throw Error(files.failure_of_a());
  return lines;
}

std::string directory_lines(const std::string& root, const Settings& settings, OptionUsage& usage,
                            Communicator* communicator) {
  const Tree tree = walk_tree(root, settings.file_selection.exclude, {});
  const std::vector<ListedFile> files = list_files(tree, tree, settings.file_selection.only, {});
  if (files.empty()) throw Error(root + ": it holds no file that is selected");
  const auto path_of = [&](const ListedFile& file) {
    return std::filesystem::path(root) / file.name;
  };
  std::vector<Load> loads;
  for (const ListedFile& file : files) {
    if (!file.error.empty()) throw Error(file.error);
    loads.push_back({std::filesystem::file_size(local_path(path_of(file))) + 1});
  }
  check_agreement(communicator, fmt::format("{} has {}", root, count_text(files.size(), "file")));
  const auto lines_of = [&](std::size_t i, Communicator* together) {
    return fingerprint::file_line(files[i].name) +
           file_lines(path_of(files[i]), {settings, usage, files[i].name, true}, together);
  };
  return fingerprint::directory_line() + gather(loads, lines_of, communicator);
}

}  // namespace

std::string fingerprint_of(const std::string& path, const Settings& settings,
                           Communicator* communicator) {
  if (communicator != nullptr && is_stream(path))
    throw Error(path + " is a pipe, but each rank must read it; give it as a file");
  OptionUsage usage(settings);
  const OpenArchives archives({path}, settings);
  const std::string lines = is_directory(path)
                                ? directory_lines(path, settings, usage, communicator)
                                : file_lines(path, {settings, usage, path}, communicator);
  FileResults found{{}, usage.marks()};
  merge_at_root(communicator, found,
                [&](const FileResults& other) { usage.add_marks(other.usage); });
  if (!is_root(communicator)) return {};
  usage.check_only();
  usage.check_reading();
  return fingerprint::sealed(lines);
}

}  // namespace repdiff
