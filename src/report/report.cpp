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
      ReportFormat{"table", ".txt", at_once<table_report>, "; rule: "},
      ReportFormat{"rows", "", at_once<rows_report>, ""},
      ReportFormat{"json", ".json", json_report, ",\n \"verdict\": \""},
      ReportFormat{"csv", ".csv", at_once<csv_report>, "a,b,variable,verdict,"},
      ReportFormat{"markdown", ".md", at_once<markdown_report>, " repdiff: "},
      ReportFormat{"junit", ".xml", at_once<junit_report>, "<testsuites name=\"repdiff\""},
      ReportFormat{"html", ".html", at_once<html_report>, " · repdiff ", true},
  };
  return kFormats;
}

}  // namespace repdiff
