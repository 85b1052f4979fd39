#include "compare/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace repdiff {
namespace {

bool covers_file(const PolicyRule& rule, const Scope& scope) {
  return rule.files.empty() || any_matches(rule.files, scope.file) ||
         (!scope.in_directory &&
          any_matches(rule.files, std::filesystem::path(scope.file).filename().string()));
}

Ruling ruling_by(const PolicyRule& rule, const Scope& scope) {
  scope.usage.note_rule(rule);
  const Terms& general = scope.settings.terms;
  Ruling ruling{rule.terms, rule.label};
  const Terms& own = rule.terms;
  if (own.tolerance.is_auto() &&
      (own.tolerance.fail_on_nan || own.allow_missing || own.allow_extra)) {
    // It is there for its switches, and not to lift the limits that are in force.
    ruling.terms.tolerance = general.tolerance;
    ruling.terms.tolerance.fail_on_nan = own.tolerance.fail_on_nan;
  }
  // A rule gives the limits; it takes nothing away from the switches.
  ruling.terms.tolerance.fail_on_nan |= general.tolerance.fail_on_nan;
  ruling.terms.allow_missing |= general.allow_missing;
  ruling.terms.allow_extra |= general.allow_extra;
  return ruling;
}

}  // namespace

void Usage::note_variables(const Contents& contents) {
  for (std::size_t i = 0; i < settings_.selection.only.size(); ++i) {
    const auto matches = [&](const Variable& v) {
      return glob_matches(settings_.selection.only[i], v);
    };
    if (!marks_[mark_of_pattern(i)] && std::ranges::any_of(contents.variables, matches))
      marks_[mark_of_pattern(i)] = true;
  }
}

void Usage::add_marks(const std::vector<bool>& marks) {
  for (std::size_t i = 0; i < marks_.size(); ++i) {
    if (marks.at(i)) marks_[i] = true;
  }
}

void Usage::check_truth() const {
  if (settings_.truth.empty() || marks_[kTruth]) return;
  throw Error(
      fmt::format("--truth {} holds none of A's numeric variables; `repdiff stats FILE` lists "
                  "their names, and --rename pairs others",
                  settings_.truth));
}

void Usage::check_only() const {
  for (std::size_t i = 0; i < settings_.selection.only.size(); ++i) {
    if (marks_[mark_of_pattern(i)]) continue;
    throw Error(fmt::format("--only {} matches no variable; `repdiff stats FILE` lists them",
                            settings_.selection.only[i]));
  }
}

void Usage::check_by() const {
  if (settings_.by.empty() || marks_[kBy]) return;
  throw Error(
      fmt::format("--by {} fits no variable; give a dimension's name, an axis's number from 0, or "
                  "for GRIB step, level or member",
                  settings_.by));
}

std::vector<std::string> Usage::idle_rule_warnings() const {
  std::vector<std::string> warnings;
  for (std::size_t i = 0; i < settings_.rules.size(); ++i) {
    if (marks_[kFirstRule + i]) continue;
    warnings.push_back(fmt::format("{}: {} matches nothing, or only what an earlier rule takes",
                                   settings_.policy_path, settings_.rules[i].label));
  }
  return warnings;
}

Ruling Scope::ruling_for(const Variable& variable) const {
  for (const PolicyRule& rule : settings.rules) {
    // A limit in a variable's units does not suit its attributes.
    const bool matches = rule.variables.empty() ||
                         (variable.is_attribute ? any_matches(rule.variables, variable.name)
                                                : any_matches(rule.variables, variable));
    if (!matches || !covers_file(rule, *this)) continue;
    Ruling ruling = ruling_by(rule, *this);
    ruling.names_it =
        !rule.terms.tolerance.is_auto() &&
        std::ranges::find(rule.variables, literal_pattern(variable.name)) != rule.variables.end();
    return ruling;
  }
  return {settings.terms};
}

Ruling Scope::ruling_for_file() const {
  for (const PolicyRule& rule : settings.rules) {
    if (rule.variables.empty() && covers_file(rule, *this)) return ruling_by(rule, *this);
  }
  return {settings.terms};
}

}  // namespace repdiff
