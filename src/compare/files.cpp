#include "compare/files.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>

#include "compare/metadata.h"
#include "compare/reader.h"
#include "compare/variables.h"
#include "model/text.h"

namespace repdiff {
namespace {

// Both at once, since listing can take as long as comparing.
std::array<std::optional<Input>, 2> open_both(const std::array<std::string, 2>& names,
                                              const RawLayout& raw) {
  std::array<std::optional<Input>, 2> inputs;
  std::array<std::string, 2> failures;
  tbb::parallel_for(0, 2, [&](int side) {
    try {
      naming_file(names[side], [&] { inputs[side].emplace(names[side], raw); });
    } catch (const Error& error) {
      failures[side] = error.what();
    }
  });
  if (failures[0] == failures[1]) failures[1].clear();
  if (!failures[0].empty() && !failures[1].empty())
    throw Error(failures[0] + "; and " + failures[1]);
  if (!failures[0].empty() || !failures[1].empty()) throw Error(failures[0] + failures[1]);
  return inputs;
}

// Takes out the variables that one side may lack, and leaves a note of them.
void allow_absent(FileResult& result, std::vector<Match>& matches, const Variable* Match::*side,
                  std::string_view where) {
  std::vector<std::string> names;
  std::erase_if(matches, [&](const Match& match) {
    if (match.*side == nullptr) names.push_back(match.named->name);
    return match.*side == nullptr;
  });
  if (names.empty()) return;
  result.notes.push_back(fmt::format("{} {}, as allowed: {}", count_text(names.size(), "variable"),
                                     where, list_text(names, 10)));
}

void add_notes(FileResult& result, const Contents& a, const Contents& b) {
  for (const std::string& note : a.notes) result.notes.push_back("A: " + note);
  for (const std::string& note : b.notes) result.notes.push_back("B: " + note);
  if (a.bare || b.bare) return;
  for (std::string& note : provenance_notes(a.provenance, b.provenance))
    result.notes.push_back(std::move(note));
}

void conclude(FileResult& result, const std::vector<Match>& matches) {
  const auto verdict_of = [](const VariableResult& variable) { return variable.judgement.verdict; };
  const VariableResult& worst = *std::ranges::max_element(result.variables, {}, verdict_of);
  result.verdict = verdict_of(worst);
  if (worst.judgement.passed()) return;
  if (result.verdict == Verdict::different) result.reason = explain_unmatched(matches);
  result.explains_unmatched = !result.reason.empty();
  if (result.explains_unmatched) return;
  result.reason = worst.name + ": " + worst.judgement.reason;
  const auto others = std::ranges::count(result.variables, result.verdict, verdict_of) - 1;
  if (others > 0) result.reason += fmt::format(" (and {})", count_text(others, "more variable"));
}

std::string why_nothing_to_compare(const Input& a, const Input& b) {
  const bool a_is_empty = a.contents().variables.empty();
  const bool b_is_empty = b.contents().variables.empty();
  if (a_is_empty && b_is_empty)
    return fmt::format("{} and {} hold no variables", a.file().name(), b.file().name());
  if (a_is_empty || b_is_empty) return (a_is_empty ? a : b).file().name() + " holds no variables";
  return fmt::format("no variable of {} and {} is both selected and in both files", a.file().name(),
                     b.file().name());
}

void compare_inputs(FileResult& result, Input& a, Input& b, const Settings& settings) {
  const bool a_names_it = !a.contents().bare || b.contents().bare;
  const bool b_names_it = !b.contents().bare;
  check_all_patterns_match(settings.selection,
                           {&(a_names_it ? a : b).contents(), &(b_names_it ? b : a).contents()});
  std::vector<Match> matches = match_variables(a.contents(), b.contents(), settings.selection);
  if (settings.allow_missing) allow_absent(result, matches, &Match::b, "missing from B");
  if (settings.allow_extra) allow_absent(result, matches, &Match::a, "only in B");
  if (matches.empty()) throw Error("nothing to compare: " + why_nothing_to_compare(a, b));
  if (const Match& first = matches.front(); first.a != nullptr && first.b != nullptr) {
    a.suggest_shape(first.b->shape);
    b.suggest_shape(first.a->shape);
  }
  add_notes(result, a.contents(), b.contents());

  if (Progress* progress = settings.resources.progress) {
    for (const Match& match : matches) {
      if (match.a != nullptr && match.b != nullptr && match.a->error.empty())
        progress->total += element_count(match.a->shape);
    }
  }
  result.variables.resize(matches.size());
  tbb::parallel_for(std::size_t{0}, matches.size(), [&](std::size_t i) {
    result.variables[i] = compare_variables(a, b, matches[i], settings);
  });
  conclude(result, matches);
}

// Without a type, equal bytes are the only thing that can be shown.
void compare_bytes(FileResult& result, Input& a, Input& b, const Settings& settings) {
  const Input& untyped = a.is_untyped() ? a : b;
  if (!a.contents().bare || !b.contents().bare || settings.tolerance.fail_on_nan)
    throw unknown_format(untyped);
  a.forget_type();
  b.forget_type();
  Settings exact = settings;
  exact.tolerance = {.exact = true};
  compare_inputs(result, a, b, exact);
  if (result.verdict != Verdict::different) return;
  throw unknown_format(untyped, ", and its bytes differ from the other file's");
}

}  // namespace

FileResult compare_files(const std::string& a, const std::string& b, const Settings& settings) {
  FileResult result;
  result.a = a;
  result.b = b;
  try {
    auto [input_a, input_b] = open_both({a, b}, settings.raw);
    if (input_a->is_untyped() || input_b->is_untyped()) {
      compare_bytes(result, *input_a, *input_b, settings);
    } else {
      compare_inputs(result, *input_a, *input_b, settings);
    }
    for (const Input* input : {&*input_a, &*input_b}) {
      naming_file(input->file().name(), [&] { input->file().check_unchanged(); });
    }
  } catch (const std::exception& error) {
    result.verdict = Verdict::error;
    result.reason = error.what();
    result.variables.clear();
  }
  return result;
}

}  // namespace repdiff
