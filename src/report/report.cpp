#include "report/report.h"

#include <array>

namespace repdiff {
namespace {

template <auto kReport>
void at_once(const RunResult& run, const Style& style, const TextSink& out) {
  out(kReport(run, style));
}

}  // namespace

std::span<const ReportFormat> report_formats() {
  static constexpr std::array kFormats = {
      ReportFormat{"table", ".txt", at_once<table_report>},
      ReportFormat{"rows", "", at_once<rows_report>},
      ReportFormat{"json", ".json", json_report},
      ReportFormat{"csv", ".csv", at_once<csv_report>},
      ReportFormat{"markdown", ".md", at_once<markdown_report>},
      ReportFormat{"junit", ".xml", at_once<junit_report>},
      ReportFormat{"html", ".html", at_once<html_report>, true},
  };
  return kFormats;
}

}  // namespace repdiff
