#include "report/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "model/text.h"

namespace repdiff {
namespace {

std::string toml_text(std::string_view text) {
  const auto is_control = [](char letter) {
    return (letter >= 0 && letter < ' ') || letter == 127;
  };
  if (text.find('\\') != std::string_view::npos && text.find('\'') == std::string_view::npos &&
      std::ranges::none_of(text, is_control))
    return fmt::format("'{}'", text);
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += is_control(letter) ? fmt::format("\\u{:04x}", static_cast<int>(letter))
                                 : std::string(1, letter);
  }
  return quoted + '"';
}

std::string toml_texts(std::vector<std::string> texts) {
  for (std::string& text : texts) text = toml_text(text);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

Suggestion leaving_out(std::span<const Entry> entries) {
  std::vector<std::string> lines;
  std::vector<std::string> names;
  bool as_options = true;
  for (const Entry& entry : entries) {
    const Advice& advice = diagnosis_of(entry)->advice;
    as_options = as_options && advice.as_options;
    if (advice.excludes) names.push_back(advice.variable);
    for (const std::string& line : advice.ignore_lines) {
      if (std::ranges::count(lines, line) == 0) lines.push_back(line);
    }
  }
  if (as_options) {
    for (std::string& line : lines) line = "--ignore-lines " + shell_quoted(line);
    for (const std::string& name : names) lines.push_back("--exclude " + shell_quoted(name));
    return {"if it is no result, add", {fmt::format("{}", fmt::join(lines, " "))}};
  }
  Suggestion suggestion{
      "if it is no result, add to a --policy file:",
      {"[[file]]", "files = " + toml_text(diagnosis_of(entries.front())->advice.file)}};
  if (!lines.empty()) suggestion.to_paste.push_back("ignore-lines = " + toml_texts(lines));
  suggestion.to_paste.push_back("exclude = " + toml_texts(names));
  return suggestion;
}

std::vector<std::string> rule_lines(const Advice& advice) {
  std::vector<std::string> lines = {"[[rule]]"};
  if (!advice.file.empty()) lines.push_back("files = " + toml_text(advice.file));
  lines.push_back("variables = " + toml_text(advice.variable));
  const Tolerance& limit = advice.limit;
  if (limit.atol) lines.push_back("atol = " + limit_text(*limit.atol));
  if (limit.rtol) lines.push_back("rtol = " + limit_text(*limit.rtol));
  if (limit.ulps) lines.push_back("ulps = " + std::to_string(*limit.ulps));
  if (limit.norm_tol) lines.push_back("norm-tol = " + limit_text(*limit.norm_tol));
  return lines;
}

}  // namespace

const Diagnosis* diagnosis_of(const Entry& entry) {
  return entry.variable != nullptr ? entry.variable->diagnosis.get() : nullptr;
}

bool is_in_doubt(const Entry& entry) {
  return diagnosis_of(entry) != nullptr && diagnosis_of(entry)->is_in_doubt;
}

bool is_no_result(const Entry& entry) {
  const Diagnosis* diagnosis = diagnosis_of(entry);
  return diagnosis != nullptr &&
         (diagnosis->symptom == Symptom::timing || diagnosis->symptom == Symptom::date);
}

Suggestion advice_for(std::span<const Entry> entries) {
  const Diagnosis* diagnosis = diagnosis_of(entries.front());
  if (diagnosis == nullptr) return {};
  const Advice& advice = diagnosis->advice;
  if (is_no_result(entries.front())) return leaving_out(entries);
  if (advice.limit.is_auto()) return {};
  if (advice.as_options) return {"would pass with " + options_text(advice.limit, limit_text)};
  const std::string& judge = entries.front().variable->policy_rule;
  return {judge.empty() ? "if that is harmless, add to a --policy file:"
                        : "if that is harmless, add above that rule:",
          rule_lines(advice)};
}

Suggestion settlement_for(const FileResult& file) {
  std::string_view reference = file.a;
  if (!file.name.empty() && reference.ends_with("/" + file.name))
    reference.remove_suffix(file.name.size() + 1);
  return {
      "two runs cannot tell whether that is rounding noise; a third that you trust can, with "
      "--noise RUN, or",
      {fmt::format("repdiff calibrate {} --run 'COMMAND {{}}' -o gate.toml",
                   shell_word(reference))}};
}

std::string_view name_of(Symptom symptom) {
  constexpr std::array kSymptoms = {
      "none",           "timing",       "date",    "bits",   "last_bits",
      "negated",        "zeroed",       "scaled",  "biased", "shifted",
      "region",         "few_values",   "growth",  "jump",   "single_precision",
      "half_precision", "small_values", "residual"};
  return kSymptoms.at(static_cast<std::size_t>(symptom));
}

}  // namespace repdiff
