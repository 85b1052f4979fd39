#include "options/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "model/inner_name.h"

namespace repdiff {
namespace {

namespace fs = std::filesystem;

// What a pattern may call the file, or its parts: the path, for two files also the name without
// the directory, and each as it is without compression.
std::vector<std::string> file_names(const Scope& scope,
                                    const std::vector<std::string>& parts = {}) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    names.push_back(name);
    if (inner_name(name) != name) names.push_back(inner_name(name));
  };
  add(scope.file);
  if (!scope.in_directory) add(fs::path(scope.file).filename());
  for (const fs::path part : parts) {
    add((fs::path(scope.file).parent_path() / part).lexically_normal());
    if (scope.in_directory) continue;
    add(part);
    add(part.filename());
  }
  return names;
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool covers_file(const PolicyRule& rule, const std::vector<std::string>& names) {
  const auto covers = [&](const std::string& name) {
    return rule.is_learnt() ? lists(rule.files, name) : any_matches(rule.files, name);
  };
  return rule.files.empty() || std::ranges::any_of(names, covers);
}

bool spells_out(const PolicyRule& rule, const Variable& variable) {
  const auto has = [&](const std::string& name) {
    return !name.empty() && lists(rule.variables, literal_pattern(name));
  };
  return has(variable.name) || has(variable.origin.name) || has(variable.origin.associated_name());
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

// In the policy's order.
std::vector<const FileSettings*> settings_of_file(const Scope& scope) {
  std::vector<const FileSettings*> found;
  if (scope.settings.per_file.empty()) return found;
  const std::vector<std::string> names = file_names(scope);
  for (const FileSettings& own : scope.settings.per_file) {
    const auto matches = [&](const std::string& name) { return any_matches(own.files, name); };
    if (own.files.empty() || std::ranges::any_of(names, matches)) found.push_back(&own);
  }
  return found;
}

ResolvedRule resolve_by(const PolicyRule& rule, const Scope& scope) {
  scope.usage.note_rule(rule);
  const Criteria& general = scope.settings.criteria;
  ResolvedRule resolved{rule.criteria, rule.label};
  const Criteria& own = rule.criteria;
  if (own.tolerance.is_auto() && !own.precision &&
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
  if (!own.precision) resolved.criteria.precision = general.precision;
  return resolved;
}

}  // namespace

Settings for_identity(const Settings& settings) {
  Settings plain;
  plain.criteria.tolerance.exact = true;
  plain.selection = settings.selection;
  plain.renamings = settings.renamings;
  plain.reading = settings.reading;
  plain.per_file = settings.per_file;
  plain.unreadable = settings.unreadable;
  plain.resources = settings.resources;
  return plain;
}

void adopt(Settings& settings, const Learnt& learnt, const std::string& label) {
  for (const LearntExclusions& own : learnt.exclusions) {
    FileSettings& added = settings.per_file.emplace_back(FileSettings{.ignore_lines = own.lines});
    if (!own.file.empty()) added.files = {literal_pattern(own.file)};
    std::ranges::transform(own.variables, std::back_inserter(added.exclude), literal_pattern);
  }
  for (const LearntRule& own : learnt.rules) {
    PolicyRule& rule = settings.rules.emplace_back(
        PolicyRule{label, {}, {own.variable}, {}, own.envelope, own.keeps_default});
    if (!own.file.empty()) rule.files = {own.file};
    rule.criteria.tolerance.atol = std::ranges::max(own.envelope, {}, &Bounds::atol).atol;
    if (is_for_whole(own.envelope))
      rule.criteria.tolerance.norm_tol = own.envelope.front().norm_tol;
  }
}

void OptionUsage::note_variables(std::span<const Variable> variables) {
  if (!variables.empty() && variables.front().open_text) marks_[kLines] = true;
  if (!variables.empty() && variables.front().origin.piece.starts_with("step"))
    marks_[kSteps] = true;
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
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (marks[i]) marks_.at(i) = true;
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
  const std::string_view on_steps = marks_[kSteps]
                                        ? "; time steps are no dimension here, but are reported "
                                          "one by one, and --only step0 selects one"
                                        : "";
  for (std::size_t i = 0; i < settings_.ranges.size(); ++i) {
    if (!marks_[mark_of_range(i)])
      throw Error(fmt::format("--slice {} fits no variable; {}{}", settings_.ranges[i].text,
                              choices, on_steps));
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
    throw Error(
        fmt::format("--by {} fits no variable; {}{}", settings_.by, choices,
                    marks_[kSteps] ? on_steps : ", or for GRIB time, step, level or member"));
}

std::vector<std::string> OptionUsage::idle_rule_warnings() const {
  std::vector<std::string> warnings;
  // There may be thousands of these, so they share a line.
  std::vector<std::string> learnt;
  for (std::size_t i = 0; i < settings_.rules.size(); ++i) {
    const PolicyRule& rule = settings_.rules[i];
    if (marks_[mark_of_rule(i)]) continue;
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
  bool has_layout = false;
  for (const FileSettings* own : settings_of_file(*this)) {
    if (own->has_layout() && !std::exchange(has_layout, true)) options.raw = own->raw;
    std::ranges::copy(own->ignore_lines, std::back_inserter(options.ignore_lines));
  }
  return options;
}

Selection Scope::selection() const {
  Selection selection = settings.selection;
  for (const FileSettings* own : settings_of_file(*this))
    std::ranges::copy(own->exclude, std::back_inserter(selection.exclude));
  return selection;
}

ResolvedRule Scope::resolve(const Variable& variable, const SeriesKey& place) const {
  if (settings.rules.empty()) return {settings.criteria};
  const Origin& origin = variable.origin;
  const std::vector<std::string> own = file_names(*this);
  const std::vector<std::string> files = file_names(*this, origin.files);
  for (const std::size_t number : usage.rules().candidates(
           files,
           {variable.name, variable.owner, place.name, origin.name, origin.associated_name()})) {
    const PolicyRule& rule = settings.rules[number];
    if (!covers_variable(rule, variable, place) ||
        !covers_file(rule, rule.is_learnt() ? own : files))
      continue;
    const std::span<const Bounds> envelope = envelope_at(rule, place);
    if (envelope.empty() && !rule.envelope.empty()) continue;
    ResolvedRule resolved = resolve_by(rule, *this);
    resolved.envelope = envelope;
    if (rule.keeps_default) {
      // The user's own limits take the place of the default, and so of this rule too.
      if (!settings.criteria.tolerance.is_auto()) continue;
      resolved.criteria = settings.criteria;
      return resolved;
    }
    if (envelope.size() == 1) resolved.criteria.tolerance.atol = envelope.front().atol;
    resolved.overrides_role =
        rule.is_learnt() || (!rule.criteria.tolerance.is_auto() && spells_out(rule, variable));
    return resolved;
  }
  return {settings.criteria};
}

bool Scope::names(const TextAttribute& attribute) const {
  const auto names_it = [&](std::size_t number) {
    const PolicyRule& rule = settings.rules[number];
    return any_names(rule.variables, attribute.name) &&
           covers_file(rule, file_names(*this, attribute.origin.files));
  };
  return any_names(settings.selection.only, attribute.name) ||
         (!settings.rules.empty() &&
          std::ranges::any_of(
              usage.rules().candidates(file_names(*this, attribute.origin.files), {attribute.name}),
              names_it));
}

ResolvedRule Scope::resolve_for_file() const {
  const std::vector<std::string> files = file_names(*this);
  for (const std::size_t number : usage.rules().candidates(files, {""})) {
    const PolicyRule& rule = settings.rules[number];
    if (rule.variables.empty() && covers_file(rule, files)) return resolve_by(rule, *this);
  }
  return {settings.criteria};
}

}  // namespace repdiff
