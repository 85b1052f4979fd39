#include "report/phrases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "model/dtype.h"
#include "model/text.h"
#include "report/advice.h"
#include "report/histogram.h"
#include "report/layers.h"
#include "report/truth.h"

namespace repdiff {
namespace {

std::string index_text(const VariableResult& variable, std::uint64_t position) {
  std::vector<std::string> parts;
  for (const std::uint64_t along : index_in_file(variable, position)) {
    const bool named =
        parts.size() < variable.dimensions.size() && !variable.dimensions[parts.size()].empty();
    parts.push_back(named ? fmt::format("{} {}", variable.dimensions[parts.size()], along)
                          : std::to_string(along));
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string hex_suffix(const Value& value) {
  const std::string hex = hex_text(value);
  return hex.empty() ? "" : " (" + hex + ")";
}

using Counts = std::array<std::uint64_t, kStatuses>;

std::uint64_t total(const Counts& counts) { return std::reduce(counts.begin(), counts.end()); }

// "8 variables (1 different, 7 close)"
std::string counts_text(const Counts& counts, std::string_view noun) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const auto status = static_cast<Status>(i);
    if (counts[i] == 0) continue;
    parts.push_back(fmt::format("{} {}", count_text(counts[i]),
                                status == Status::error ? "unreadable" : name_of(status)));
  }
  return fmt::format("{} ({})", count_text(total(counts), noun), fmt::join(parts, ", "));
}

std::string runs_tally(const RunResult& run) {
  Counts runs{};
  for (const Run& other : run.runs)
    ++runs.at(static_cast<std::size_t>(status_of(other.verdict, Presence::both)));
  return fmt::format(
      "{} against A, {}", counts_text(runs, "run"),
      count_text(groups_of(run).size() - runs[static_cast<std::size_t>(Status::error)],
                 "distinct result"));
}

// "; left out: 1 file, 2 variables; NaN or masked on both sides: 30 values"
std::string omissions_text(const RunResult& run) {
  LeftOut sum;
  std::uint64_t non_finite = 0;
  std::uint64_t outliers = 0;
  bool has_undecoded = false;
  for (const FileResult& file : run.files) {
    sum = {sum.variables + file.left_out.variables, sum.lines + file.left_out.lines,
           sum.bytes + file.left_out.bytes, sum.values + file.left_out.values};
    for (const VariableResult& variable : file.variables) {
      const Statistics& numbers = variable.judgement.statistics;
      if (!variable.unseen_error)
        non_finite +=
            numbers.count - std::min(numbers.count, numbers.compared + numbers.mismatched);
      if (variable.judgement.passed()) outliers += numbers.failing;
      has_undecoded |= !variable.measured && variable.judgement.passed();
    }
  }
  std::string text;
  for (const auto& [count, noun] : {std::pair(run.files_left_out, "file"),
                                    {sum.variables, "variable"},
                                    {sum.lines, "line"},
                                    {sum.bytes, "byte"},
                                    {sum.values, "value"}}) {
    if (count > 0) text += (text.empty() ? "; left out: " : ", ") + count_text(count, noun);
  }
  if (outliers > 0) text += "; allowed: " + count_text(outliers, "outlier");
  if (non_finite == 0) return text;
  return fmt::format("{}; NaN or masked on both sides: {}{}", text,
                     has_undecoded ? "at least " : "", count_text(non_finite, "value"));
}

std::string rule_text(const RunResult& run) {
  const Tolerance& tolerance = run.tolerance;
  return fmt::format("{}{}{}{}", run.policy.empty() ? "" : run.policy + ", else ",
                     run.noise.empty() ? "" : "the noise of " + list_text(run.noise, 2) + ", else ",
                     tolerance.is_auto() ? "auto" : options_text(tolerance, exact_text),
                     tolerance.fail_on_nan ? ", with --fail-on-nan" : "");
}

}  // namespace

std::string type_text(DType dtype, double step) {
  return step > 0 ? "packed" : std::string(name_of(dtype));
}

std::string types_text(const VariableResult& variable) {
  const std::string of_a = type_text(*variable.dtype, variable.step);
  const std::string of_b = variable.dtype_b ? type_text(*variable.dtype_b, variable.step_b) : of_a;
  return of_a == of_b ? of_a : of_a + "/" + of_b;
}

std::string scientific(double number) { return number == 0 ? "0" : fmt::format("{:.2e}", number); }

std::string ulp_text(std::uint64_t distance) {
  return distance < 10'000'000 ? std::to_string(distance)
                               : fmt::format("{:.1e}", static_cast<double>(distance));
}

std::string digits_text(const Statistics& numbers) {
  const std::optional<unsigned> digits = digits_of_agreement(numbers);
  return digits ? std::to_string(*digits) : "all";
}

std::string differ_text(std::uint64_t unlike, std::uint64_t count) {
  return unlike < 10 && unlike < count ? std::to_string(unlike) : share_text(unlike, count);
}

std::string_view status_text(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kWords = {"same", "ok", "FAIL", "ERROR"};
  return kWords.at(static_cast<std::size_t>(verdict));
}

std::string dimension_text(const Slices& slices) {
  const bool is_number = slices.dimension.find_first_not_of("0123456789") == std::string::npos;
  return is_number ? "axis " + slices.dimension : slices.dimension;
}

std::string slice_text(const Slices& slices, std::uint64_t index) {
  return index < slices.labels.size() ? slices.labels[index] : std::to_string(slices.start + index);
}

std::string onset_text(const VariableResult& variable) {
  const std::optional<Slices>& slices = variable.slices;
  if (!slices || !slices->first_differing) return {};
  std::string text = fmt::format("by {}: first differs at {}", dimension_text(*slices),
                                 slice_text(*slices, *slices->first_differing));
  if (slices->first_failing)
    text += ", first fails at " + slice_text(*slices, *slices->first_failing);
  return text;
}

std::string place_text(const VariableResult& variable, const Place& place, bool verbose) {
  auto [a, b] = contrast_texts(place.a, place.b);
  if (verbose) {
    a += hex_suffix(place.a);
    b += hex_suffix(place.b);
  }
  const std::optional<Place>& located = variable.judgement.evidence;
  if (!variable.location.empty() && located && located->position == place.position)
    return fmt::format("at {}: {} vs {}", variable.location, a, b);
  if (variable.shape.empty()) return fmt::format("{} vs {}", a, b);
  return fmt::format("at {}: {} vs {}", index_text(variable, place.position), a, b);
}

std::string spread_text(const Statistics& numbers) {
  return fmt::format("{} of {} differ; mean-diff {}, rms-diff {}, max-rel {}",
                     count_text(numbers.differing), count_text(numbers.compared, "value"),
                     scientific(numbers.mean_diff), scientific(numbers.rms_diff),
                     scientific(numbers.max_rel));
}

std::vector<std::string> cause_lines(const Entry& entry, bool verbose) {
  std::vector<std::string> lines = {entry.reason()};
  if (!entry.variable) return lines;
  const VariableResult& variable = *entry.variable;
  const Judgement& judgement = variable.judgement;
  if (judgement.evidence) {
    lines.push_back(place_text(variable, *judgement.evidence, verbose));
  } else if (!variable.location.empty()) {
    lines.push_back("at " + variable.location);
  }
  if (std::string onset = onset_text(variable); !onset.empty()) lines.push_back(std::move(onset));
  if (variable.diagnosis && !variable.diagnosis->text.empty())
    lines.push_back(variable.diagnosis->text);
  if (!variable.policy_rule.empty()) lines.push_back("judged by " + variable.policy_rule);
  return lines;
}

std::vector<std::string> failure_lines(const Entry& entry, bool verbose, bool settles_doubt) {
  std::vector<std::string> lines = cause_lines(entry, verbose);
  const auto add = [&](const Suggestion& suggestion) {
    if (!suggestion.sentence.empty()) lines.push_back(suggestion.sentence);
    lines.insert(lines.end(), suggestion.to_paste.begin(), suggestion.to_paste.end());
  };
  if (settles_doubt && is_in_doubt(entry)) add(settlement_for(*entry.file));
  add(advice_for({&entry, 1}));
  return lines;
}

std::string broadcast_text(const VariableResult& variable) {
  if (!variable.first_difference) return {};
  const Place& place = *variable.first_difference;
  return fmt::format("slice {} is the first to differ, {}",
                     index_in_file(variable, place.position).front(),
                     place_text(variable, place, true));
}

std::vector<std::string> findings_of(const VariableResult& variable) {
  std::vector<std::string> lines;
  if (variable.first_difference) lines.push_back(broadcast_text(variable));
  if (has_estimates(variable)) {
    lines.push_back(fmt::format(
        "estimated from a fingerprint: rms-diff {}; an error of {:.1e} in one value could pass",
        scientific(variable.judgement.statistics.rms_diff), variable.unseen_error.value()));
  }
  if (const Truth* truth = variable.truth.get()) {
    lines.push_back(fmt::format("against the truth, {}: the rms-error is {} in A and {} in B",
                                closer_text(*truth), scientific(truth->a.rms_diff),
                                scientific(truth->b.rms_diff)));
  }
  return lines;
}

std::vector<std::string> group_texts(const RunResult& run) {
  constexpr std::size_t kNamed = 20;
  std::vector<std::string> lines;
  for (const std::vector<std::string>& group : groups_of(run)) {
    if (run.runs.size() > 1 && group.size() > 1)
      lines.push_back("bit-identical: " + list_text(group, kNamed));
  }
  return lines;
}

std::vector<std::string> findings_of(const RunResult& run) {
  std::vector<std::string> lines = group_texts(run);
  for (const FileResult& file : run.files) {
    for (const VariableResult& variable : file.variables) {
      for (const std::string& line : findings_of(variable))
        lines.push_back(name_of({&file, &variable}, has_many_files(run)) + ": " + line);
    }
  }
  return lines;
}

std::vector<std::string> notes_of(const RunResult& run) {
  std::vector<std::string> notes;
  for (const FileResult& file : run.files) {
    for (const std::string& note : file.notes)
      notes.push_back(has_many_files(run) ? name_of(file) + ": " + note : note);
  }
  return notes;
}

std::string tally_text(const RunResult& run) {
  Counts files{};
  Counts variables{};
  for (const FileResult& file : run.files) {
    ++files.at(static_cast<std::size_t>(status_of(file.verdict, file.presence)));
    for (const VariableResult& variable : file.variables) {
      ++variables.at(
          static_cast<std::size_t>(status_of(variable.judgement.verdict, Presence::both)));
    }
  }
  if (total(has_many_files(run) ? files : variables) == 0) return "nothing was compared";
  const std::string counted =
      run.directories ? counts_text(files, "file") + ", " + count_text(total(variables), "variable")
                      : counts_text(variables, "variable");
  const std::string truth = truth_tally(run);
  return (run.runs.size() > 1 ? runs_tally(run) : counted) + omissions_text(run) +
         "; rule: " + rule_text(run) + (truth.empty() ? "" : "; " + truth);
}

std::string reason_text(const RunResult& run) {
  if (!run.error.empty() || run.files.empty()) return run.error;
  const FileResult& worst = *std::ranges::min_element(
      run.files, {}, [](const FileResult& file) { return Entry{&file}.status(); });
  std::string text = worst.reason;
  if (worst.verdict == Verdict::error) {
    // An error of the whole file names it already.
    if (!worst.name.empty() && !worst.variables.empty()) text = worst.name + ": " + text;
  } else if (worst.presence != Presence::both) {
    text = name_of(worst) + ": " + text;
  } else {
    text = fmt::format("{} and {} differ: {}", worst.a, worst.b, text);
  }
  const auto more = std::ranges::count_if(run.files, [&](const FileResult& file) {
    // An A that cannot be read fails every run.
    const bool is_same_error =
        file.verdict == Verdict::error && file.a == worst.a && file.reason == worst.reason;
    return !Entry{&file}.passed() && &file != &worst && !is_same_error;
  });
  if (more > 0) text += fmt::format("; {} did not pass", count_text(more, "more file"));
  const std::string entry = entry_text(run);
  return entry.empty() ? text : entry + "; " + text;
}

}  // namespace repdiff
