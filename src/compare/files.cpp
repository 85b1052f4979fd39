#include "compare/files.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "compare/map.h"
#include "compare/metadata.h"
#include "compare/slices.h"
#include "compare/variables.h"
#include "model/text.h"

namespace repdiff {
namespace {

// Both at once, since listing can take as long as comparing.
std::array<std::optional<Input>, 2> open_both(const std::array<std::string, 2>& names,
                                              const Scope& scope) {
  std::array<std::optional<Input>, 2> inputs;
  std::array<std::string, 2> failures;
  tbb::parallel_for(0, 2, [&](int side) {
    try {
      naming_file(names[side], [&] {
        const auto& unreadable = scope.settings.unreadable;
        if (const auto known = unreadable.find(names[side]); known != unreadable.end())
          throw Error(known->second);
        inputs[side].emplace(names[side], scope.settings.reading, scope.in_directory);
      });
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

bool is_paired(const Match& match) { return match.a != nullptr && match.b != nullptr; }

bool is_data(const Match& match) {
  return !match.named->is_attribute && match.named->role != Role::coordinate;
}

class FileComparison {
 public:
  FileComparison(FileResult& result, Input& a, Input& b, const Scope& scope)
      : result_(result), a_(a), b_(b), scope_(scope), settings_(scope.settings) {}

  void run(std::size_t maps) {
    const bool untyped = a_.is_untyped() || b_.is_untyped();
    if (untyped) fall_back_to_bytes();
    std::vector<Match> matches = chosen_matches();
    if (matches.empty()) return;
    if (untyped) return compare_bytes(matches.front());
    if (const Match& first = matches.front(); is_paired(first)) {
      a_.suggest_shape(first.b->shape);
      b_.suggest_shape(first.a->shape);
    }
    add_notes();
    compare_all(matches, maps);
    conclude(matches);
  }

 private:
  const Input& untyped_side() const { return untyped_is_a_ ? a_ : b_; }

  void fall_back_to_bytes() {
    untyped_is_a_ = a_.is_untyped();
    const bool needs_values = settings_.terms.tolerance.fail_on_nan && !scope_.in_directory;
    if (!a_.contents().bare || !b_.contents().bare || needs_values)
      throw unknown_format(untyped_side());
    a_.forget_type();
    b_.forget_type();
  }

  // Without a type, equal bytes are the only thing that can be shown.
  void compare_bytes(const Match& match) {
    const Ruling exactly{{.tolerance = {.exact = true}}};
    VariableResult bytes = compare_variables({a_, b_, settings_}, match, exactly, "");
    result_.verdict = bytes.judgement.verdict;
    if (result_.verdict == Verdict::error) throw Error(bytes.judgement.reason);
    if (settings_.terms.tolerance.fail_on_nan)
      result_.notes.emplace_back("not checked for NaN, since its type is not known");
    if (result_.verdict == Verdict::identical) return result_.variables.push_back(std::move(bytes));
    if (!scope_.in_directory)
      throw unknown_format(untyped_side(), ", and its bytes differ from the other file's");
    result_.reason =
        "its bytes differ, and its format is not known; give a raw array's type with --dtype, or "
        "leave the file out with --exclude-files";
  }

  std::vector<Match> chosen_matches() {
    // A bare array goes by the other side's name.
    if (!a_.contents().bare || b_.contents().bare) scope_.usage.note_variables(a_.contents());
    if (!b_.contents().bare) scope_.usage.note_variables(b_.contents());
    if (!scope_.in_directory) scope_.usage.check_only();
    std::vector<Match> matches = match_variables(a_.contents(), b_.contents(), settings_.selection);
    const bool any_selected = !matches.empty();
    const bool had_data = std::ranges::any_of(matches, is_data);
    allow_absent(matches, &Match::b, &Terms::allow_missing, "missing from B, as allowed");
    allow_absent(matches, &Match::a, &Terms::allow_extra, "only in B, as allowed");
    // Coordinates and attributes alone are no result.
    if (had_data ? std::ranges::any_of(matches, is_data) : !matches.empty()) return matches;

    const bool a_is_empty = a_.contents().variables.empty();
    const bool b_is_empty = b_.contents().variables.empty();
    const std::string both = a_.file().name() + " and " + b_.file().name();
    if (a_is_empty && b_is_empty) throw Error("nothing to compare: " + both + " hold no variables");
    if (a_is_empty || b_is_empty)
      throw Error("nothing to compare: " + (a_is_empty ? a_ : b_).file().name() +
                  " holds no variables");
    if (scope_.in_directory && !any_selected) return {};
    throw Error("nothing to compare: no data variable of " + both +
                " is both selected and in both files");
  }

  // Takes out the variables that one side may lack, and leaves a note of them.
  void allow_absent(std::vector<Match>& matches, const Variable* Match::*side, bool Terms::*allowed,
                    std::string_view where) {
    const auto excused = [&](const Match& match) {
      return match.*side == nullptr && scope_.ruling_for(*match.named).terms.*allowed;
    };
    excuse(
        matches, excused, [](const Match& match) { return match.named->name; }, "variable", where,
        result_.notes);
  }

  void add_notes() {
    const Contents& a = a_.contents();
    const Contents& b = b_.contents();
    for (const std::string& note : a.notes) result_.notes.push_back("A: " + note);
    for (const std::string& note : b.notes) result_.notes.push_back("B: " + note);
    if (a.bare || b.bare) return;
    std::ranges::move(provenance_notes(a.provenance, b.provenance),
                      std::back_inserter(result_.notes));
  }

  void compare_all(const std::vector<Match>& matches, std::size_t maps) {
    if (Progress* progress = settings_.resources.progress) {
      for (const Match& match : matches) {
        if (is_paired(match) && match.a->error.empty())
          progress->elements.total += element_count(match.a->shape);
      }
    }
    const std::vector<Series> series = group_into_series(matches, settings_.by);
    const auto has_slices = [&](const Series& each) {
      const auto has_axis = [&](const Variable* v) {
        return v != nullptr && axis_named(settings_.by, *v);
      };
      return !each.labels.empty() || has_axis(each.matches.front().a) ||
             has_axis(each.matches.front().b);
    };
    if (std::ranges::any_of(series, has_slices)) scope_.usage.note_slices();
    if (!scope_.in_directory && std::ranges::any_of(matches, is_paired)) scope_.usage.check_by();
    result_.variables.resize(series.size());
    tbb::parallel_for(std::size_t{0}, series.size(), [&](std::size_t i) {
      result_.variables[i] = compare_series({a_, b_, settings_}, series[i], scope_);
    });
    if (maps > 0) add_maps(series, maps);
  }

  void add_maps(const std::vector<Series>& series, std::size_t maps) {
    std::vector<VariableResult>& variables = result_.variables;
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (map_priority(variables[i])) chosen.push_back(i);
    }
    std::ranges::stable_sort(chosen, std::greater(),
                             [&](std::size_t i) { return map_priority(variables[i]); });
    tbb::parallel_for(std::size_t{0}, std::min(chosen.size(), maps), [&](std::size_t n) {
      VariableResult& variable = variables[chosen[n]];
      const std::vector<Match>& fields = series[chosen[n]].matches;
      const std::uint64_t each = element_count(variable.shape) / fields.size();
      const Match& match = fields[variable.judgement.statistics.worst.value().position / each];
      variable.map =
          map_differences({a_.file().name(), *match.a}, {b_.file().name(), *match.b}, variable);
    });
  }

  void conclude(const std::vector<Match>& matches) {
    const auto verdict_of = [](const VariableResult& variable) {
      return variable.judgement.verdict;
    };
    const VariableResult& worst = *std::ranges::max_element(result_.variables, {}, verdict_of);
    result_.verdict = verdict_of(worst);
    if (worst.judgement.passed()) return;
    if (result_.verdict == Verdict::different) result_.reason = explain_unmatched(matches);
    result_.explains_unmatched = !result_.reason.empty();
    if (result_.explains_unmatched) return;
    result_.reason = worst.name + ": " + worst.judgement.reason;
    const auto others = std::ranges::count(result_.variables, result_.verdict, verdict_of) - 1;
    if (others > 0) result_.reason += fmt::format(" (and {})", count_text(others, "more variable"));
  }

  FileResult& result_;
  Input& a_;
  Input& b_;
  const Scope& scope_;
  const Settings& settings_;
  bool untyped_is_a_ = false;
};

}  // namespace

FileResult compare_files(const std::string& a, const std::string& b, const Scope& scope,
                         std::size_t maps) {
  FileResult result;
  result.a = a;
  result.b = b;
  try {
    auto inputs = open_both({a, b}, scope);
    FileComparison(result, *inputs[0], *inputs[1], scope).run(maps);
    for (std::size_t side = 0; side < inputs.size(); ++side) {
      // A damaged file can crash its library even as it is closed.
      naming_file(side == 0 ? a : b, [&] {
        inputs[side]->file().check_unchanged();
        inputs[side].reset();
      });
    }
  } catch (const std::exception& error) {
    result.verdict = Verdict::error;
    result.reason = error.what();
    result.explains_unmatched = false;
    result.variables.clear();
  }
  return result;
}

}  // namespace repdiff
