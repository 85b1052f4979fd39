// A suite for each file and a case for each entry, without times, so that two runs give the same
// bytes.
#include <fmt/format.h>

#include "report/escape.h"
#include "report/phrases.h"
#include "report/report.h"

namespace repdiff {
namespace {

struct Totals {
  std::uint64_t tests = 0;
  std::uint64_t failures = 0;
  std::uint64_t errors = 0;

  void add(Verdict verdict) {
    ++tests;
    if (verdict == Verdict::different) ++failures;
    if (verdict == Verdict::error) ++errors;
  }
  std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}")", tests, failures, errors);
  }
};

std::string xml_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += xml_text(line) + '\n';
  return text;
}

std::string outcome(const Entry& entry) {
  const std::string findings = entry.variable ? xml_lines(findings_of(*entry.variable)) : "";
  if (!entry.passed()) {
    return fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)",
                       entry.verdict() == Verdict::error ? "error" : "failure",
                       name_of(entry.status()), xml_text(entry.reason()),
                       xml_lines(failure_lines(entry, false)) + findings);
  }
  if (entry.variable && has_estimates(*entry.variable))
    return "<system-out>" + findings + "</system-out>";
  if (!entry.variable || !has_numbers(*entry.variable)) return {};
  const std::string& rule = entry.variable->policy_rule;
  return fmt::format(
      "<system-out>close: {}{}{}</system-out>", spread_text(entry.variable->judgement.statistics),
      rule.empty() ? "" : "; judged by " + xml_text(rule), findings.empty() ? "" : "\n" + findings);
}

std::string suite(const FileResult& file, Totals& of_run) {
  const std::string name = xml_text(name_of(file));
  Totals totals;
  std::string cases;
  for (const Entry& entry : entries_of(file)) {
    totals.add(entry.verdict());
    of_run.add(entry.verdict());
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", name,
                         xml_text(name_of(entry, false)), outcome(entry));
  }
  if (!file.notes.empty())
    cases += fmt::format("    <system-out>{}</system-out>\n", xml_lines(file.notes));
  return fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", name, totals.attributes(),
                     cases);
}

}  // namespace

std::string junit_report(const RunResult& run, const Style& /*style*/) {
  Totals totals;
  std::string suites;
  if (!run.error.empty()) suites += suite(run_as_file(run), totals);
  for (const FileResult& file : run.files) suites += suite(file, totals);
  if (!run.warnings.empty()) {
    suites += fmt::format(
        "  <testsuite name=\"warnings\" {}>\n    <system-err>{}</system-err>\n  </testsuite>\n",
        Totals().attributes(), xml_lines(run.warnings));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"repdiff\" {}>\n{}"
      "</testsuites>\n",
      totals.attributes(), suites);
}

}  // namespace repdiff
