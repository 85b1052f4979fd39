#include "report/report.h"

#include <array>

namespace repdiff {

std::span<const ReportFormat> report_formats() {
  static constexpr std::array kFormats = {
      ReportFormat{"table", ".txt", table_report},
      ReportFormat{"rows", "", rows_report},
      ReportFormat{"json", ".json", json_report},
  };
  return kFormats;
}

}  // namespace repdiff
