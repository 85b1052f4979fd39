#include "model/file_series.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <tuple>

#include "model/numeral.h"
#include "model/text.h"

namespace repdiff {
namespace {

// The files of a series, and those named like them that are missing or cannot be read, by time.
std::vector<std::size_t> steps_of(std::span<const FileResult> files, const FileSeries& series,
                                  std::span<const std::size_t> lost) {
  const FileResult& first = files[series.front().file];
  std::vector<std::size_t> steps;
  for (const SeriesEntry& entry : series) steps.push_back(entry.file);
  for (const std::size_t file : lost) {
    if (files[file].run == first.run &&
        without_digits(files[file].name) == without_digits(first.name))
      steps.push_back(file);
  }
  std::ranges::sort(steps);
  // The files' natural order has u_0.5 before u_0.25, so one number that varies is read as a
  // decimal.
  std::size_t shared = first.name.size();
  for (const std::size_t step : steps)
    shared = std::min<std::size_t>(
        shared, std::ranges::mismatch(first.name, files[step].name).in1 - first.name.begin());
  while (shared > 0 &&
         (text::is_digit(first.name[shared - 1]) ||
          (first.name[shared - 1] == '.' && shared > 1 && text::is_digit(first.name[shared - 2]))))
    --shared;
  std::ranges::stable_sort(steps, {}, [&](std::size_t step) {
    const std::string& name = files[step].name;
    double time = 0;
    std::from_chars(name.data() + shared, name.data() + name.size(), time,
                    std::chars_format::fixed);
    return time;
  });
  return steps;
}

VariableResult joined(std::span<const FileResult> files, const FileSeries& series,
                      std::span<const std::size_t> lost, const std::string& by) {
  const Shape& shape = files[series.front().file].variables[series.front().variable].shape;
  VariableResult result;
  result.name = series_text(files, series);
  Slices& slices = result.slices.emplace(Slices{by, {}, {}, {}, {}});
  for (const std::size_t file : steps_of(files, series, lost)) {
    const auto entry = std::ranges::lower_bound(series, file, {}, &SeriesEntry::file);
    const VariableResult* step = entry != series.end() && entry->file == file
                                     ? &files[file].variables[entry->variable]
                                     : nullptr;
    const Judgement judgement = step != nullptr ? step->judgement : Judgement{files[file].verdict};
    Slice slice{judgement.statistics, {}, !judgement.passed()};
    slice.count = element_count(step != nullptr ? step->shape : shape);
    // A step that could not be measured must not look like one that agrees.
    if (slice.fails && (step == nullptr || !step->measured))
      slice.mismatched = slice.failing = slice.count = std::max<std::uint64_t>(slice.count, 1);
    if (!slices.first_differing && (slice.differing > 0 || slice.fails))
      slices.first_differing = slices.all.size();
    if (!slices.first_failing && slice.fails) slices.first_failing = slices.all.size();
    // The series is as bad as its worst step.
    if (slices.all.empty() ||
        std::pair(judgement.verdict, slice.rel_diff) >
            std::pair(result.judgement.verdict, result.judgement.statistics.rel_diff))
      result.judgement = judgement;
    slices.all.push_back(std::move(slice));
    slices.labels.push_back(files[file].name);
  }
  return result;
}

}  // namespace

std::string without_digits(std::string name) {
  std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  return name;
}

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
  std::vector<std::size_t> lost;
  for (std::size_t file = 0; file < run.files.size(); ++file) {
    if (run.files[file].variables.empty()) lost.push_back(file);
  }
  std::vector<FileResult> followed;
  for (const FileSeries& series : file_series_of(run.files)) {
    if (series.size() < 2) continue;
    followed.resize(run.runs.size());
    VariableResult variable = joined(run.files, series, lost, by);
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
