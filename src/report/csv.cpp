// A row for each entry, under JSON's names. A cell that does not apply is empty.
#include <fmt/format.h>

#include "model/dtype.h"
#include "model/text.h"
#include "report/entries.h"
#include "report/escape.h"
#include "report/margins.h"
#include "report/numbers.h"
#include "report/phrases.h"
#include "report/report.h"
#include "report/truth.h"

namespace repdiff {
namespace {

std::string optional_text(const std::optional<std::uint64_t>& number) {
  return number ? std::to_string(*number) : "";
}

// Calls visit(title, field) for each column.
void for_each_column(const Entry& entry, auto visit) {
  static const VariableResult kNoVariable;
  const VariableResult& variable = entry.variable ? *entry.variable : kNoVariable;
  const Judgement& judgement = variable.judgement;
  const auto visit_if = [&](bool applies) {
    return [&visit, applies](std::string_view title, auto number) {
      visit(title, applies ? fmt::to_string(number) : "");
    };
  };
  visit("a", csv_field(entry.file->a));
  visit("b", csv_field(entry.file->b));
  visit("variable", csv_field(variable.name));
  visit("verdict", name_of(entry.verdict()));
  visit("dtype", variable.dtype ? name_of(*variable.dtype) : "");
  visit("shape", variable.dtype ? shape_text(variable.shape) : "");
  visit_if(variable.dtype.has_value())("count", element_count(variable.shape));
  for_each_count(judgement.statistics, visit_if(has_counts(variable)));
  for_each_measure(judgement.statistics, [&](std::string_view title, auto number) {
    const bool is_estimated =
        has_estimates(variable) && (title == "rel_diff" || title == "rms_diff");
    visit_if(has_numbers(variable) || is_estimated)(title, number);
  });
  const std::optional<Slices>& slices = variable.slices;
  visit("first_differing_slice",
        slices ? optional_text(slices->in_file(slices->first_differing)) : "");
  visit("first_failing_slice", slices ? optional_text(slices->in_file(slices->first_failing)) : "");
  visit("digits",
        has_numbers(variable) ? optional_text(digits_of_agreement(judgement.statistics)) : "");
  const Truth* truth = variable.truth.get();
  visit("closer_to_truth", truth != nullptr ? name_of(truth->closer) : "");
  visit("a_rms_error", truth != nullptr ? fmt::to_string(truth->a.rms_diff) : "");
  visit("b_rms_error", truth != nullptr ? fmt::to_string(truth->b.rms_diff) : "");
  visit("broadcast", csv_field(broadcast_text(variable)));
  const std::optional<double> margin = margin_of(variable.bound_checks).factor;
  visit_if(margin.has_value())("margin", margin.value_or(0));
  visit("rule", csv_field(variable.policy_rule));
  const std::optional<Place>& worst = judgement.statistics.worst;
  visit("worst",
        has_counts(variable) && worst ? csv_field(place_text(variable, *worst, false)) : "");
  visit("reason", csv_field(entry.reason()));
  visit_if(has_estimates(variable))("unseen_error", variable.unseen_error.value_or(0));
}

void add_line(std::string& text, const Entry& entry, bool titles = false) {
  for_each_column(entry, [&](std::string_view title, std::string_view field) {
    text.append(titles ? title : field) += ',';
  });
  text.replace(text.size() - 1, 1, "\r\n");
}

}  // namespace

std::string csv_report(const RunResult& run, const Style& /*style*/) {
  const FileResult whole = run_as_file(run);
  std::string text;
  add_line(text, {&whole}, true);
  if (!run.error.empty()) add_line(text, {&whole});
  for (const FileResult& file : run.files) {
    for (const Entry& entry : entries_of(file)) add_line(text, entry);
  }
  return text;
}

}  // namespace repdiff
