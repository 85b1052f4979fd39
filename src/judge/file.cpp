#include "judge/file.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "adapt/epochs.h"
#include "adapt/renaming_hint.h"
#include "dataset/metadata.h"
#include "engine/map.h"
#include "execute/slices.h"
#include "judge/text/line_spacing.h"
#include "judge/text/words.h"
#include "judge/variable.h"
#include "model/text.h"

namespace repdiff {
namespace {

bool is_paired(const Match& match) { return match.a != nullptr && match.b != nullptr; }

bool is_data(const Match& match) {
  return !match.named->is_attribute && match.named->role != Role::coordinate &&
         match.named->role != Role::definition;
}

Verdict verdict_of(const VariableResult& variable) { return variable.judgement.verdict; }

// Of those that pair by name.
std::vector<std::string> names_lacking(const std::vector<Match>& matches,
                                       const Variable* Match::*side) {
  std::vector<std::string> names;
  for (const Match& match : matches) {
    if (match.*side == nullptr && match.named->key.empty() && !match.named->is_attribute)
      names.push_back(match.named->name);
  }
  return names;
}

}  // namespace

std::optional<Contender> FilePair::prepare(Communicator* communicator) {
  result_.is_unnamed = a_.dataset().is_unnamed && b_.dataset().is_unnamed;
  if (a_.is_untyped() || b_.is_untyped()) {
    result_.is_unnamed = false;
    compare_bytes(communicator);
    return std::nullopt;
  }
  // An array that says nothing of itself has nothing to contradict.
  const auto is_silent = [](const Dataset& own) {
    return own.is_unnamed && own.attributes.empty();
  };
  if (!is_silent(a_.dataset()) && !is_silent(b_.dataset()))
    attributes_ = choose_attributes(a_.dataset(), b_.dataset(), scope_);
  matches_ = chosen_matches(a_.dataset(), b_.dataset());
  if (matches_.empty()) return std::nullopt;
  for (const auto& [own, other] : {std::pair(&a_, &b_), std::pair(&b_, &a_)}) {
    if (other->dataset().is_unnamed)
      check_words_beside_array(own->file().name(), own->dataset(), settings_.selection);
  }
  aligned_times_ = align_epochs(matches_, a_.dataset(), b_.dataset(), settings_.selection);
  add_notes();
  Contender contender{&b_, group_into_series(matches_, settings_.by)};
  note_slices(contender.series);
  if (Progress* progress = settings_.resources.progress) {
    for (const Match& match : matches_) {
      if (is_paired(match) && match.b->error.empty())
        progress->elements.total += element_count(match.b->shape);
    }
  }
  return contender;
}

// Without a type, equal bytes are the only thing that can be shown.
void FilePair::compare_bytes(Communicator* communicator) {
  const Input& untyped = a_.is_untyped() ? a_ : b_;
  const bool fail_on_nan = settings_.criteria.tolerance.fail_on_nan;
  const std::optional<Input> a = a_.as_bytes();
  const std::optional<Input> b = b_.as_bytes();
  if (!a || !b || (fail_on_nan && !scope_.in_directory)) throw unknown_format(untyped);
  const std::vector<Match> matches = chosen_matches(a->dataset(), b->dataset());
  if (matches.empty()) return;

  const Settings plainly = for_identity(settings_);
  const Reference exactly{*a, nullptr, {plainly.criteria}};
  VariableResult bytes = std::move(
      compare_variable(exactly, std::array{Pair{matches.front(), &*b}}, plainly, communicator)
          .front()
          .result);
  result_.verdict = bytes.judgement.verdict;
  if (result_.verdict == Verdict::error) throw Error(bytes.judgement.reason);
  if (fail_on_nan) result_.notes.emplace_back("not checked for NaN, since its type is not known");
  if (result_.verdict == Verdict::identical) return result_.variables.push_back(std::move(bytes));
  if (!scope_.in_directory) {
    throw Error(fmt::format("{}: its bytes differ from the other file's, and {}",
                            untyped.file().name(), untyped.why_untyped()));
  }
  result_.reason =
      fmt::format("its bytes differ, and {}; --exclude-files leaves it out", untyped.why_untyped());
}

std::vector<Match> FilePair::chosen_matches(const Dataset& a, const Dataset& b) {
  // An unnamed array goes by the other side's name.
  if (!a.is_unnamed || b.is_unnamed) scope_.usage.note_variables(a.variables);
  if (!b.is_unnamed) scope_.usage.note_variables(b.variables);
  scope_.usage.note_variables(attributes_.a);
  scope_.usage.note_variables(attributes_.b);
  if (!scope_.in_directory) {
    scope_.usage.check_only();
    scope_.usage.check_layouts();
  }
  std::vector<Match> matches = match_variables(a, b, settings_.selection, attributes_);
  const bool any_selected = !matches.empty();
  const std::size_t selected = matches.size();
  const bool had_data = std::ranges::any_of(matches, is_data);
  allow_absent(matches, &Match::b, &Criteria::allow_missing, "missing from B, as allowed");
  allow_absent(matches, &Match::a, &Criteria::allow_extra, "only in B, as allowed");
  const auto unselected = [&](const Dataset& own, const Dataset& other) -> std::uint64_t {
    if (own.is_unnamed) return 0;
    return std::ranges::count_if(own.variables, [&](const Variable& variable) {
      return !settings_.selection.includes(variable) &&
             !(other.is_unnamed && variable.is_attribute);
    });
  };
  result_.left_out = {std::max(unselected(a, b), unselected(b, a)) + selected - matches.size(),
                      std::max(a.left_out.lines, b.left_out.lines),
                      std::max(a.left_out.bytes, b.left_out.bytes)};
  // Coordinates and attributes alone are no result.
  if (had_data ? std::ranges::any_of(matches, is_data) : !matches.empty()) return matches;

  const bool a_is_empty = a.variables.empty();
  const bool b_is_empty = b.variables.empty();
  const std::string both = a_.file().name() + " and " + b_.file().name();
  if (a_is_empty && b_is_empty) throw Error("nothing to compare: " + both + " hold no variables");
  if (a_is_empty || b_is_empty)
    throw Error("nothing to compare: " + (a_is_empty ? a_ : b_).file().name() +
                " holds no variables");
  if (scope_.in_directory && !any_selected) {
    // Having no variables, it is then left out of the run.
    result_.verdict = Verdict::identical;
    return {};
  }
  throw Error("nothing to compare: no data variable of " + both +
              " is both selected and in both files");
}

// Takes out the variables that one side may lack, and leaves a note of them.
void FilePair::allow_absent(std::vector<Match>& matches, const Variable* Match::*side,
                            bool Criteria::*allowed, std::string_view where) {
  const auto excused = [&](const Match& match) {
    return match.*side == nullptr && scope_.resolve(*match.named).criteria.*allowed;
  };
  excuse(
      matches, excused, [](const Match& match) { return match.named->name; }, "variable", where,
      result_.notes);
}

void FilePair::add_notes() {
  const Dataset& a = a_.dataset();
  const Dataset& b = b_.dataset();
  for (const std::string& note : a.notes) result_.notes.push_back("A: " + note);
  for (const std::string& note : b.notes) result_.notes.push_back("B: " + note);
  if (a.is_unnamed || b.is_unnamed) return;
  std::string hint =
      renaming_hint(names_lacking(matches_, &Match::b), names_lacking(matches_, &Match::a));
  if (!hint.empty()) result_.notes.push_back(std::move(hint));
  std::ranges::move(attributes_.notes, std::back_inserter(result_.notes));
}

void FilePair::note_slices(const std::vector<Series>& series) const {
  const auto has_axis = [&](const Variable* v) {
    return v != nullptr && axis_named(settings_.by, *v);
  };
  const auto has_slices = [&](const Series& each) {
    return !each.labels.empty() || has_axis(each.matches.front().a) ||
           has_axis(each.matches.front().b);
  };
  // A calibrated policy brings its own dimension, which what is selected need not have.
  if (std::ranges::any_of(series, has_slices) ||
      std::ranges::any_of(settings_.rules, &PolicyRule::is_learnt))
    scope_.usage.note_slices();
  if (!scope_.in_directory && std::ranges::any_of(matches_, is_paired)) scope_.usage.check_by();
}

void FilePair::conclude(const Contender& contender, std::vector<VariableResult> variables,
                        std::size_t maps) {
  result_.variables = std::move(variables);
  if (maps > 0)
    add_maps(result_.variables, a_.file().name(), b_.file().name(), contender.series, maps);
  if (verdict_of(*std::ranges::max_element(result_.variables, {}, verdict_of)) <= Verdict::close) {
    if (auto spacing = compare_spacing(a_, b_, matches_, scope_))
      result_.variables.push_back(*spacing);
  }
  const VariableResult& worst = *std::ranges::max_element(result_.variables, {}, verdict_of);
  result_.verdict = verdict_of(worst);
  if (worst.judgement.passed()) return;
  if (result_.verdict == Verdict::different) result_.reason = explain_unmatched(matches_);
  result_.explains_unmatched = !result_.reason.empty();
  if (result_.explains_unmatched) return;
  result_.reason = worst.name + (worst.location.empty() ? "" : ", " + worst.location) + ": " +
                   worst.judgement.reason;
  const auto alike = std::ranges::count(result_.variables, result_.verdict, verdict_of);
  if (alike > 1) result_.reason += fmt::format(" (the first of {})", count_text(alike, "variable"));
}

}  // namespace repdiff
