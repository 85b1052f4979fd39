#include "report/layers.h"

#include <algorithm>
#include <set>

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

}  // namespace repdiff
