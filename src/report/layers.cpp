#include "report/layers.h"

#include <algorithm>
#include <set>

#include "report/entries.h"
#include "report/error_entry.h"

namespace repdiff {
namespace {

std::string_view extension_of(std::string_view name) {
  const std::size_t dot = name.find_last_of("./");
  return dot == std::string_view::npos || dot == 0 || name[dot] == '/' ? "" : name.substr(dot);
}

}  // namespace

bool is_layer(const FileResult& file) { return file.is_unnamed && file.variables.size() == 1; }

std::optional<FileResult> layers_as_file(const RunResult& run, std::span<const FileResult> files) {
  if (!run.directories || std::ranges::count_if(files, is_layer) < 2) return std::nullopt;
  std::set<std::string_view> extensions;
  FileResult joined;
  joined.a = run.a;
  joined.b = run.runs.at(files.front().run).path;
  for (const FileResult& file : files) {
    if (!is_layer(file)) continue;
    joined.verdict =
        joined.variables.empty() ? file.verdict : std::max(joined.verdict, file.verdict);
    joined.variables.push_back(file.variables.front());
    joined.variables.back().name = file.name;
    extensions.insert(extension_of(file.name));
    for (const std::string& note : file.notes) joined.notes.push_back(file.name + ": " + note);
  }
  if (extensions.size() == 1) {
    for (VariableResult& layer : joined.variables)
      layer.name.resize(layer.name.size() - extensions.begin()->size());
  }
  return joined;
}

std::optional<FileResult> ordered_layers_of(const RunResult& run) {
  const FileResult* worst = nullptr;
  for (const FileResult& file : run.files) {
    if ((worst == nullptr || file.verdict > worst->verdict) && !ordered_layers(file).empty())
      worst = &file;
  }
  if (worst != nullptr) return *worst;
  const auto is_ordered = [](const FileResult& file) {
    return is_layer(file) && file.variables.front().is_ordered;
  };
  if (run.runs.size() > 1 || std::ranges::none_of(run.files, is_ordered)) return std::nullopt;
  return layers_as_file(run, run.files);
}

std::string entry_text(const RunResult& run) {
  if (run.verdict != Verdict::different) return {};
  const std::optional<FileResult> layers = ordered_layers_of(run);
  const std::optional<Jump> entry = layers ? error_entry(*layers) : std::nullopt;
  if (!entry) return {};
  const bool needs_file = has_many_files(run) && (layers->among_runs || !layers->name.empty());
  return (needs_file ? name_of(*layers) + ": " : "") + entry_text(*entry);
}

}  // namespace repdiff
