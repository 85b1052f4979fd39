// A result as text.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/result.h"

namespace repdiff {

struct Style {
  std::size_t width = 120;
  bool colour = false;
  bool verbose = false;
  bool full_histograms = false;
};

std::string table_report(const RunResult& run, const Style& style);
std::string rows_report(const RunResult& run, const Style& style);
std::string json_report(const RunResult& run, const Style& style);

std::string stats_table(const std::vector<VariableStats>& variables, const Style& style);
std::string stats_json(const std::vector<VariableStats>& variables, const Style& style);

}  // namespace repdiff
