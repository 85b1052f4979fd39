#include "model/file_series.h"

#include <map>
#include <tuple>

#include "model/text.h"

namespace repdiff {
namespace {

std::string without_digits(std::string name) {
  std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  return name;
}

VariableResult joined(std::span<const FileResult> files, const FileSeries& series,
                      const std::string& by) {
  VariableResult result;
  Slices& slices = result.slices.emplace(Slices{by, {}, {}, {}, {}});
  for (const SeriesEntry& entry : series) {
    const VariableResult& step = files[entry.file].variables[entry.variable];
    const Judgement& judgement = step.judgement;
    Slice slice{judgement.statistics, step.extent, !judgement.passed()};
    slice.count = element_count(step.shape);
    if (!slices.first_differing && (slice.differing > 0 || slice.fails))
      slices.first_differing = slices.all.size();
    if (!slices.first_failing && slice.fails) slices.first_failing = slices.all.size();
    // The series is as bad as its worst step.
    if (slices.all.empty() ||
        std::pair(judgement.verdict, slice.rel_diff) >
            std::pair(result.judgement.verdict, result.judgement.statistics.rel_diff))
      result.judgement = judgement;
    slices.all.push_back(std::move(slice));
    slices.labels.push_back(files[entry.file].name);
  }
  result.name = series_text(files, series);
  return result;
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

std::vector<FileResult> follow_file_series(const RunResult& run, const std::string& by) {
  const std::string name = lower_case(by);
  if (name.find("time") == std::string::npos && name != "step") return {};
  std::vector<FileResult> followed;
  for (const FileSeries& series : file_series_of(run.files)) {
    if (series.size() < 2) continue;
    followed.resize(run.runs.size());
    VariableResult variable = joined(run.files, series, by);
    if (variable.slices.value().first_differing)
      followed[run.files[series.front().file].run].variables.push_back(std::move(variable));
  }
  return followed;
}

std::string series_text(std::span<const FileResult> files, const FileSeries& series) {
  const FileResult& first = files[series.front().file];
  std::string text = first.name;
  if (series.size() > 1) text += " to " + files[series.back().file].name;
  return (text.empty() ? "" : text + ": ") + first.variables[series.front().variable].name;
}

}  // namespace repdiff
