// Fills in html/page.html. The verdict is plain HTML; the rest is data, which html/*.js lays out.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/text.h"
#include "report/error_entry.h"
#include "report/escape.h"
#include "report/growth.h"
#include "report/html_page.h"
#include "report/json_writer.h"
#include "report/layers.h"
#include "report/margins.h"
#include "report/phrases.h"
#include "report/printable.h"
#include "report/report.h"

namespace repdiff {
namespace {

constexpr std::size_t kMostRows = 50'000;
// The curves share this many points, within the bounds for one.
constexpr std::size_t kPoints = 50'000;
constexpr std::size_t kFewestBins = 8;
constexpr std::size_t kMostBins = 250;

// A character for a cell, which map.js reads: from "?" on, each is a third of an octave less.
char cell_code(float cell) {
  if (cell == DifferenceMap::kMasked) return ' ';
  if (cell == DifferenceMap::kMismatched) return '!';
  if (cell == 0) return '.';
  const double level = cell < 1 ? std::min(std::round(-3 * std::log2(double{cell})), 63.0) : 0;
  return static_cast<char>('?' + static_cast<int>(level));
}

void add_texts(JsonWriter& json, std::string_view name, std::vector<std::string> texts) {
  if (texts.empty()) return;
  for (std::string& text : texts) text = printable(text);
  json.field(name, texts);
}

// The slice that the map's plane lies in.
std::optional<std::uint64_t> slice_of(const DifferenceMap& map, const VariableResult& variable) {
  if (!variable.slices) return std::nullopt;
  const std::vector<Slice>& all = variable.slices->all;
  return std::ranges::find_if(all,
                              [&](const Slice& slice) {
                                return slice.worst && slice.worst->position == map.position;
                              }) -
         all.begin();
}

void add_map(JsonWriter& json, const DifferenceMap& map, const VariableResult& variable) {
  std::string cells(map.cells.size(), ' ');
  std::ranges::transform(map.cells, cells.begin(), cell_code);
  if (is_untested(variable, slice_of(map, variable))) {
    json.key("untested").literal("true");
  } else if (variable.judgement.passed()) {
    json.key("passed").literal("true");
  }
  Shape start = variable.start;
  start.resize(variable.shape.size());
  json.field("start", start);
  json.field("plane", map.plane);
  add_texts(json, "dimensions", variable.dimensions);
  json.field("cellSize", map.cell_size);
  json.field("rows", map.rows);
  json.field("columns", map.columns);
  json.field("greatest", map.greatest);
  json.field("cells", cells);
}

void add_growth(JsonWriter& json, const Slices& slices, std::size_t most_bins) {
  json.field("dimension", printable(dimension_text(slices)));
  json.field("count", slices.all.size());
  json.field("firstFailing", slices.first_failing);
  json.key("bins").list([&] {
    for (const Bin& bin : bins_of(slices, most_bins)) {
      json.list([&] {
        json.value(bin.first);
        json.value(printable(range_text(slices, bin)));
        json.value(scientific(bin.rel_diff));
        json.value(bin.mismatched);
      });
    }
  });
}

// Where there are too many points, the tightest of each bin stands for it.
void add_curve(JsonWriter& json, const EnvelopeCurve& curve, std::size_t most_bins) {
  const std::span<const BoundCheck> points = curve.points;
  const std::size_t length = (points.size() + most_bins - 1) / most_bins;
  json.field("dimension", printable(curve.dimension));
  json.field("summary", printable(margin_text(curve)));
  json.key("points").list([&] {
    for (std::size_t first = 0; first < points.size(); first += length) {
      const auto bin = points.subspan(first, std::min(length, points.size() - first));
      const BoundCheck& point = *std::ranges::min_element(bin, {}, &BoundCheck::margin);
      const Bounds& bounds = point.bounds;
      json.compact_object([&] {
        json.field("at", printable(bounds.at));
        json.field("value", scientific(point.rel_diff));
        json.field("margin", factor_text(point.margin));
        if (bounds.norm_tol) json.field("limit", bounds.norm_tol);
        if (bounds.members)
          json.field("band", std::vector{bounds.members->least, bounds.members->greatest});
        if (point.is_outside()) json.key("outside").literal("true");
        if (!bounds.tested) json.key("untested").literal("true");
      });
    }
  });
}

std::size_t bins_for(std::size_t curves) {
  return std::clamp(kPoints / (curves + 1), kFewestBins, kMostBins);
}

std::vector<std::string> lines_of(const Entry& entry) {
  std::vector<std::string> lines;
  if (!entry.passed()) lines = failure_lines(entry, false);
  if (!entry.variable) return lines;
  const VariableResult& variable = *entry.variable;
  for (std::string& finding : findings_of(variable)) lines.push_back(std::move(finding));
  if (!has_numbers(variable)) return lines;
  const Statistics& numbers = variable.judgement.statistics;
  lines.push_back(spread_text(numbers));
  if (!entry.passed()) return lines;
  if (numbers.differing > 0 && numbers.worst)
    lines.push_back("worst " + place_text(variable, *numbers.worst, false));
  if (numbers.excused > 0)
    lines.push_back(count_text(numbers.excused, "value") + " excused as near zero");
  if (growth_of(variable)) lines.push_back(onset_text(variable));
  return lines;
}

void add_variable(JsonWriter& json, const VariableResult& variable, std::size_t most_bins) {
  const Statistics& numbers = variable.judgement.statistics;
  json.field("name", printable(variable.name));
  if (!variable.policy_rule.empty()) json.field("rule", printable(variable.policy_rule));
  if (!variable.dtype) return;
  json.field("type", types_text(variable));
  json.field("shape", shape_text(variable.shape));
  if (!variable.bound_checks.empty()) {
    const std::optional<double> margin = margin_of(variable.bound_checks).factor;
    json.field("margin", margin ? factor_text(*margin) : "untested");
  }
  if (has_estimates(variable)) json.field("relDiff", "~" + scientific(numbers.rel_diff));
  if (!has_counts(variable)) return;
  json.field("count", numbers.count);
  json.field("unlike", numbers.differing + numbers.mismatched);
  json.field("differ", differ_text(numbers.differing + numbers.mismatched, numbers.count));
  if (has_numbers(variable)) {
    json.field("minDiff", scientific(numbers.min_diff));
    json.field("maxDiff", scientific(numbers.max_diff));
    json.field("relDiff", scientific(numbers.rel_diff));
    json.field("maxUlp", ulp_text(numbers.max_ulp));
    json.field("histogram", numbers.ulp_histogram);
  }
  if (const Slices* slices = growth_of(variable))
    json.key("growth").object([&] { add_growth(json, *slices, most_bins); });
  if (const std::optional<DifferenceMap>& map = variable.map)
    json.key("map").object([&] { add_map(json, *map, variable); });
}

void add_rows(JsonWriter& json, const std::vector<Entry>& entries,
              const std::vector<EnvelopeCurve>& curves, bool with_files) {
  const std::size_t growth_curves = std::ranges::count_if(
      entries, [](const Entry& entry) { return entry.variable && growth_of(*entry.variable); });
  const std::size_t most_bins = bins_for(growth_curves);
  std::map<const VariableResult*, std::size_t> curve_of;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    for (const VariableResult* variable : curves[i].variables) curve_of[variable] = i;
  }
  for (const Entry& entry : entries) {
    json.compact_object([&] {
      json.field("status", name_of(entry.status()));
      if (with_files || !entry.variable) json.field("file", printable(name_of(*entry.file)));
      add_texts(json, "lines", lines_of(entry));
      if (entry.variable && entry.variable->is_ordered && !with_files)
        json.field("order",
                   static_cast<std::uint64_t>(entry.variable - entry.file->variables.data()) + 1);
      if (entry.variable) add_variable(json, *entry.variable, most_bins);
      if (const auto curve = curve_of.find(entry.variable); curve != curve_of.end())
        json.field("curve", curve->second);
    });
  }
}

std::string data_of(const RunResult& run, const std::vector<Entry>& entries) {
  JsonWriter json;
  json.object([&] {
    add_texts(json, "notes", notes_of(run));
    const std::optional<FileResult> layers = ordered_layers_of(run);
    if (layers && layers->verdict != Verdict::identical) {
      json.key("layers").object([&] { add_growth(json, slices_of_layers(*layers), kMostBins); });
      if (const std::optional<Jump> entry = error_entry(*layers))
        json.field("enters", printable(entry->layer->name));
    }
    const std::vector<EnvelopeCurve> curves = envelope_curves(run);
    json.key("curves").list([&] {
      for (const EnvelopeCurve& curve : curves)
        json.object([&] { add_curve(json, curve, bins_for(curves.size())); });
    });
    json.key("rows").list([&] { add_rows(json, entries, curves, has_many_files(run)); });
  });
  return json.take();
}

// Fills the slots in one pass, so that inserted text is never taken for a slot.
std::string filled(std::string_view page, const std::map<std::string_view, std::string>& slots) {
  std::string text;
  for (std::size_t start = page.find("{{"); start != std::string_view::npos;
       start = page.find("{{")) {
    const std::size_t end = page.find("}}", start);
    text.append(page.substr(0, start)).append(slots.at(page.substr(start + 2, end - start - 2)));
    page.remove_prefix(end + 2);
  }
  return text.append(page);
}

}  // namespace

std::string html_report(const RunResult& run, const Style& /*style*/) {
  std::vector<Entry> entries = ranked_entries(run.files);
  std::string alerts;
  const auto alert = [&](std::string_view kind, const std::string& text) {
    alerts += fmt::format("<p class=\"{}\">{}</p>", kind, xml_text(text));
  };
  if (const std::string entry = entry_text(run); !entry.empty()) {
    alert("entry", entry);
  } else if (run.verdict > Verdict::close) {
    alert("reason", reason_text(run));
  }
  for (const std::string& group : group_texts(run)) alert("warning", group);
  for (const std::string& warning : run.warnings) alert("warning", "Warning: " + warning);
  if (entries.size() > kMostRows) {
    alert("warning", fmt::format("This page has the worst {} of {}; JSON and CSV have them all.",
                                 count_text(kMostRows), count_text(entries.size(), "row")));
    entries.resize(kMostRows);
  }
  return filled(kHtmlPage, {{"verdict", std::string(name_of(run.verdict))},
                            {"tally", xml_text(tally_text(run))},
                            {"a", xml_text(run.a)},
                            {"b", xml_text(runs_text(run))},
                            {"alerts", alerts},
                            {"data", data_of(run, entries)}});
}

}  // namespace repdiff
