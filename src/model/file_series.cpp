#include "model/file_series.h"

#include <map>
#include <tuple>

namespace repdiff {
namespace {

std::string without_digits(std::string name) {
  std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  return name;
}

}  // namespace

std::vector<FileSeries> file_series_of(std::span<const FileResult> files) {
  std::vector<FileSeries> all_series;
  std::map<std::tuple<std::string, std::string, std::size_t>, std::size_t> known;
  for (std::size_t f = 0; f < files.size(); ++f) {
    const std::string family = without_digits(files[f].name) + '/' + std::to_string(files[f].run);
    // GRIB names have numbers for both level and step, so the nth of a kind follows the nth.
    std::map<std::string, std::size_t> seen;
    for (std::size_t v = 0; v < files[f].variables.size(); ++v) {
      const VariableResult& variable = files[f].variables[v];
      std::size_t series = all_series.size();
      if (!files[f].name.empty() && (!variable.slices || variable.slices->all.size() == 1)) {
        const std::string kind = without_digits(variable.name);
        series = known.emplace(std::tuple(family, kind, seen[kind]++), series).first->second;
      }
      if (series == all_series.size()) all_series.emplace_back();
      all_series[series].push_back({f, v});
    }
  }
  return all_series;
}

std::string series_text(std::span<const FileResult> files, const FileSeries& series) {
  const FileResult& first = files[series.front().file];
  std::string text = first.name;
  if (series.size() > 1) text += " to " + files[series.back().file].name;
  return (text.empty() ? "" : text + ": ") + first.variables[series.front().variable].name;
}

}  // namespace repdiff
