#include "report/report.h"

#include <array>

namespace repdiff {

std::span<const ReportFormat> report_formats() {
  static constexpr std::array kFormats = {
      ReportFormat{"table", ".txt", table_report},      ReportFormat{"rows", "", rows_report},
      ReportFormat{"json", ".json", json_report},       ReportFormat{"csv", ".csv", csv_report},
      ReportFormat{"markdown", ".md", markdown_report}, ReportFormat{"junit", ".xml", junit_report},
      ReportFormat{"html", ".html", html_report, true},
  };
  return kFormats;
}

}  // namespace repdiff
