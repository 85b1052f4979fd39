#include "options/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/inner_name.h"

namespace repdiff {
namespace {

// For two files, A's name without its directory serves as well.
std::string short_name(const Scope& scope) {
  return scope.in_directory ? scope.file : std::filesystem::path(scope.file).filename().string();
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool covers_file(const PolicyRule& rule, const Scope& scope) {
  const auto covers = [&](const std::string& name) {
    return rule.is_learnt() ? lists(rule.files, name) : any_matches(rule.files, name);
  };
  return rule.files.empty() || covers(scope.file) || covers(short_name(scope)) ||
         covers(inner_name(scope.file)) || covers(inner_name(short_name(scope)));
}

bool covers_variable(const PolicyRule& rule, const Variable& variable, const SeriesKey& place) {
  if (rule.variables.empty()) return true;
  if (rule.is_learnt()) {
    return lists(rule.variables, variable.name) ||
           (!place.name.empty() && lists(rule.variables, place.name));
  }
  // A limit in a variable's units does not suit its attributes.
  return variable.is_attribute ? any_matches(rule.variables, variable.name)
                               : any_matches(rule.variables, variable);
}

std::span<const Bounds> envelope_at(const PolicyRule& rule, const SeriesKey& place) {
  const std::span<const Bounds> all = rule.envelope;
  if (all.empty() || all.front().at.empty() || place.name.empty()) return all;
  const auto own = std::ranges::find(all, place.label, &Bounds::at);
  return {own, own == all.end() ? own : own + 1};
}

ResolvedRule resolve_by(const PolicyRule& rule, const Scope& scope) {
  scope.usage.note_rule(rule);
  const Criteria& general = scope.settings.criteria;
  ResolvedRule resolved{rule.criteria, rule.label};
  const Criteria& own = rule.criteria;
  if (own.tolerance.is_auto() &&
      (own.tolerance.fail_on_nan || own.allow_missing || own.allow_extra || own.outliers)) {
    // It is there for its switches, and not to lift the limits that are in force.
    resolved.criteria.tolerance = general.tolerance;
    resolved.criteria.tolerance.fail_on_nan = own.tolerance.fail_on_nan;
    if (!own.outliers) resolved.criteria.outliers = general.outliers;
  }
  // A rule gives the limits; it takes nothing away from the switches.
  resolved.criteria.tolerance.fail_on_nan |= general.tolerance.fail_on_nan;
  resolved.criteria.allow_missing |= general.allow_missing;
  resolved.criteria.allow_extra |= general.allow_extra;
  return resolved;
}

}  // namespace

Settings for_identity(const Settings& settings) {
  Settings plain;
  plain.criteria.tolerance.exact = true;
  plain.selection = settings.selection;
  plain.renamings = settings.renamings;
  plain.reading = settings.reading;
  plain.layouts = settings.layouts;
  plain.unreadable = settings.unreadable;
  plain.resources = settings.resources;
  return plain;
}

void OptionUsage::note_variables(std::span<const Variable> variables) {
  if (!variables.empty() && variables.front().open_text) marks_[kLines] = true;
  for (std::size_t i = 0; i < settings_.selection.only.size(); ++i) {
    const auto matches = [&](const Variable& v) {
      return only_matches(settings_.selection.only[i], v);
    };
    if (!marks_[mark_of_pattern(i)] && std::ranges::any_of(variables, matches))
      marks_[mark_of_pattern(i)] = true;
  }
  std::size_t mark = mark_of_layout(0);
  for (const RecordLayout& layout : settings_.reading.raw.records) {
    const auto matches = [&](const Variable& v) { return glob_matches(layout.records, v); };
    if (glob_matches(layout.records, std::string("data")) ||
        std::ranges::any_of(variables, matches))
      marks_[mark] = true;
    ++mark;
  }
}

void OptionUsage::add_marks(const std::vector<bool>& marks) {
  for (std::size_t i = 0; i < marks_.size(); ++i) {
    if (marks.at(i)) marks_[i] = true;
  }
}

void OptionUsage::check_truth() const {
  if (settings_.truth.empty() || marks_[kTruth]) return;
  throw Error(
      fmt::format("--truth {} holds none of A's numeric variables; `repdiff stats FILE` lists "
                  "their names, and --rename pairs others",
                  settings_.truth));
}

void OptionUsage::check_only() const {
  for (std::size_t i = 0; i < settings_.selection.only.size(); ++i) {
    if (marks_[mark_of_pattern(i)]) continue;
    throw Error(fmt::format("--only {} matches no variable{}; `repdiff stats FILE` lists them",
                            settings_.selection.only[i],
                            settings_.renamings.empty() ? "" : " after --rename"));
  }
}

void OptionUsage::check_reading() const {
  if (!settings_.reading.only_lines.empty() && !marks_[kLines])
    throw Error("--only-lines applies to nothing, since no file is read as text");
  std::size_t mark = mark_of_layout(0);
  for (const RecordLayout& layout : settings_.reading.raw.records) {
    if (!marks_[mark++])
      throw Error(fmt::format("--layout {} matches no record; they are record1, record2 and so on",
                              layout.text));
  }
}

void OptionUsage::check_alignment(const std::set<std::string>& dimensions) const {
  std::vector<std::string> names;
  std::ranges::copy_if(dimensions, std::back_inserter(names),
                       [](const std::string& name) { return !name.empty(); });
  const std::string choices =
      (names.empty() ? "no dimension has a name, so give"
                     : "the dimensions are " + list_text(names, 20) + "; or give") +
      " an axis's number from 0";
  for (std::size_t i = 0; i < settings_.ranges.size(); ++i) {
    if (!marks_[mark_of_range(i)])
      throw Error(
          fmt::format("--slice {} fits no variable; {}", settings_.ranges[i].text, choices));
  }
  const auto refuse = [](std::string_view option, const std::string& name) {
    throw Error(
        fmt::format("{} {} names no variable of A that others lie along; `repdiff stats FILE` "
                    "lists the variables",
                    option, name));
  };
  for (std::size_t i = 0; i < settings_.sort_keys.size(); ++i) {
    if (!marks_[mark_of_sort(i)]) refuse("--sort-by", settings_.sort_keys[i]);
  }
  if (!settings_.where.empty() && !marks_[kWhere]) refuse("--where", settings_.where);
  if (!settings_.by.empty() && !marks_[kBy])
    throw Error(fmt::format("--by {} fits no variable; {}, or for GRIB time, step, level or member",
                            settings_.by, choices));
}

std::vector<std::string> OptionUsage::idle_rule_warnings() const {
  std::vector<std::string> warnings;
  // There may be thousands of these, so they share a line.
  std::vector<std::string> learnt;
  for (std::size_t i = 0; i < settings_.rules.size(); ++i) {
    const PolicyRule& rule = settings_.rules[i];
    if (marks_[kFirstRule + i]) continue;
    if (rule.is_learnt()) {
      learnt.push_back(rule.label);
    } else {
      warnings.push_back(fmt::format("{}: {} matches nothing, or only what an earlier rule takes",
                                     settings_.policy_path, rule.label));
    }
  }
  if (!learnt.empty()) {
    warnings.push_back(fmt::format("{}: {} applied to nothing: {}", settings_.policy_path,
                                   count_text(learnt.size(), "calibrated rule"),
                                   list_text(learnt, 3)));
  }
  return warnings;
}

ReadOptions Scope::reading() const {
  ReadOptions options = settings.reading;
  const auto own = std::ranges::find_if(settings.layouts, [&](const FileLayout& layout) {
    return any_matches(layout.files, file) || any_matches(layout.files, short_name(*this));
  });
  if (own != settings.layouts.end()) options.raw = own->raw;
  return options;
}

ResolvedRule Scope::resolve(const Variable& variable, const SeriesKey& place) const {
  for (const std::size_t number : usage.rules().candidates(
           {file, short_name(*this)}, {variable.name, variable.owner, place.name})) {
    const PolicyRule& rule = settings.rules[number];
    if (!covers_variable(rule, variable, place) || !covers_file(rule, *this)) continue;
    const std::span<const Bounds> envelope = envelope_at(rule, place);
    if (envelope.empty() && !rule.envelope.empty()) continue;
    ResolvedRule resolved = resolve_by(rule, *this);
    resolved.envelope = envelope;
    if (envelope.size() == 1) resolved.criteria.tolerance.atol = envelope.front().atol;
    resolved.overrides_role =
        rule.is_learnt() || (!rule.criteria.tolerance.is_auto() &&
                             lists(rule.variables, literal_pattern(variable.name)));
    return resolved;
  }
  return {settings.criteria};
}

bool Scope::names(const TextAttribute& attribute) const {
  const auto names_it = [&](std::size_t number) {
    const PolicyRule& rule = settings.rules[number];
    return any_names(rule.variables, attribute.name) && covers_file(rule, *this);
  };
  return any_names(settings.selection.only, attribute.name) ||
         (!settings.rules.empty() &&
          std::ranges::any_of(usage.rules().candidates({file, short_name(*this)}, {attribute.name}),
                              names_it));
}

ResolvedRule Scope::resolve_for_file() const {
  for (const std::size_t number : usage.rules().candidates({file, short_name(*this)}, {""})) {
    const PolicyRule& rule = settings.rules[number];
    if (rule.variables.empty() && covers_file(rule, *this)) return resolve_by(rule, *this);
  }
  return {settings.criteria};
}

}  // namespace repdiff
