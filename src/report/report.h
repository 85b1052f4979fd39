// A result as text.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"

namespace repdiff {

struct Style {
  std::size_t width = 120;
  bool colour = false;
  bool verbose = false;
  bool full_histograms = false;
};

// Takes a text piece by piece.
using TextSink = std::function<void(std::string_view)>;

struct ReportFormat {
  // As `--format` takes it.
  std::string_view name;
  // Of the files that `--report` writes in this format, with the dot; may be empty.
  std::string_view extension;
  void (*write)(const RunResult& run, const Style& style, const TextSink& out);
  // What every such report holds near its start or its end.
  std::string_view signature;
  // Whether it shows VariableResult::map, which takes extra reading.
  bool wants_maps = false;
};

// The table comes first.
std::span<const ReportFormat> report_formats();

std::string table_report(const RunResult& run, const Style& style);
std::string rows_report(const RunResult& run, const Style& style);
std::string csv_report(const RunResult& run, const Style& style);
std::string markdown_report(const RunResult& run, const Style& style);
std::string junit_report(const RunResult& run, const Style& style);
std::string html_report(const RunResult& run, const Style& style);
// The only one that grows with the number of slices.
void json_report(const RunResult& run, const Style& style, const TextSink& out);

std::string stats_table(const std::vector<VariableStats>& variables, const Style& style);
std::string stats_json(const std::vector<VariableStats>& variables, const Style& style);

}  // namespace repdiff
