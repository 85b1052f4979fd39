// Writes what was learnt as a policy.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "model/error.h"
#include "model/text.h"
#include "options/scope.h"
#include "policy/policy_file.h"

namespace repdiff {
namespace {

// In quotes, and on one line. A regular expression is easier to read without doubled backslashes.
std::string toml_string(const std::string& text) {
  const bool is_plain =
      std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '\''; });
  if (is_plain && text.starts_with("^\\s*")) return "'" + text + "'";
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string name_text(const std::string& name) {
  const bool is_index = name.size() < 10 && (name == "0" || !name.starts_with('0')) &&
                        name.find_first_not_of("0123456789") == std::string::npos;
  return is_index ? name : toml_string(name);
}

// On one line, unless it is long.
std::string list_of(const std::vector<std::string>& texts) {
  constexpr std::size_t kWidth = 80;
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), toml_string);
  std::string line = fmt::format("[{}]", fmt::join(items, ", "));
  if (line.size() <= kWidth) return line;
  return fmt::format("[\n  {},\n]", fmt::join(items, ",\n  "));
}

std::string value_text(const OptionField& field, const std::vector<std::string>& values) {
  if (field.repeatable) return list_of(values);
  const std::string& value = values.front();
  if (field.type == TomlType::shape) return fmt::format("[{}]", fmt::join(split(value, ','), ", "));
  if (field.type == TomlType::name) return name_text(value);
  return field.type == TomlType::string ? toml_string(value) : value;
}

// A line for each of the options with this use that is set.
std::string key_lines(const std::vector<Option>& options, Use use) {
  std::string text;
  for (const Option& option : options) {
    if (!option.has(use)) continue;
    if (const std::vector<std::string> values = option.field.values(); !values.empty())
      text += fmt::format("{} = {}\n", option.name, value_text(option.field, values));
  }
  return text;
}

// The version, and the settings that say what is compared and how it is read.
std::string general_keys(const Settings& settings, Use use) {
  Arguments arguments;
  arguments.settings = settings;
  const std::vector<Option> options = option_table(arguments);
  std::string text = "version = 1\n" + key_lines(options, use);
  for (const FileSettings& file : settings.per_file) {
    arguments.settings.reading.raw = file.raw;
    arguments.settings.selection.exclude = file.exclude;
    arguments.settings.reading.ignore_lines = file.ignore_lines;
    // Two files that are compared with each other may have any names.
    text += fmt::format("\n[[file]]\nfiles = {}\n{}",
                        list_of(file.files.empty() ? std::vector<std::string>{"*"} : file.files),
                        key_lines(options, kFileKey));
  }
  return text;
}

constexpr std::string_view kLegend =
    R"(#
# Each rule is for one variable, and gives its name as it is, not as a pattern. Variables without
# a rule keep the default, which accepts only rounding noise.
#   atol, norm-tol   limits on the greatest difference and on rel-diff
#   max-rel          a limit on each value's relative difference
#   levels           tighter limits on the greatest difference, from `first` to `last` of an axis
#   catches          the least relative change of all values that fails
#   members          the least and greatest rel-diff in the runs
#   reference        the least and greatest value there, by which another reference is noticed
#   residual = true  the values are all rounding, so only their size is bounded
#   tested = false   the spread has grown to the size of the field, so only a blow-up fails
#   keep-default     no run moved more than last bits, so the default rule holds as well
)";

constexpr std::string_view kOnExclusions = R"(#
# To review: each [[file]] with `exclude` or `ignore-lines` leaves out what seems to be no result,
# such as timings and dates.
)";

// TOML's integers end at 2^63.
std::string float_text(double number) {
  const std::string text = exact_text(number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::vector<std::string> keys_of(const Bounds& bounds) {
  std::vector<std::string> keys;
  if (!bounds.at.empty()) keys.push_back("at = " + name_text(bounds.at));
  keys.push_back("atol = " + limit_text(bounds.atol));
  if (bounds.norm_tol) keys.push_back("norm-tol = " + limit_text(*bounds.norm_tol));
  if (bounds.max_rel) keys.push_back("max-rel = " + limit_text(*bounds.max_rel));
  if (bounds.catches) keys.push_back("catches = " + limit_text(*bounds.catches));
  if (bounds.is_residual) keys.emplace_back("residual = true");
  if (!bounds.tested) keys.emplace_back("tested = false");
  if (const std::optional<Interval>& seen = bounds.members) {
    keys.push_back(fmt::format("members = [{}, {}]", number_text(seen->least, 2),
                               number_text(seen->greatest, 2)));
  }
  if (const std::optional<Interval>& values = bounds.reference) {
    keys.push_back(fmt::format("reference = [{}, {}]", float_text(values->least),
                               float_text(values->greatest)));
  }
  if (bounds.levels.empty()) return keys;
  const std::string indent(bounds.at.empty() ? 0 : 2, ' ');
  std::string levels = "levels = [\n";
  for (const LevelLimit& level : bounds.levels) {
    levels += fmt::format("{}  {{ axis = {}, first = {}, last = {}, atol = {} }},\n", indent,
                          level.axis, level.first, level.last, limit_text(level.atol));
  }
  keys.push_back(levels + indent + "]");
  return keys;
}

std::string rule_text(const LearntRule& rule) {
  std::string text = "\n[[rule]]\n";
  if (!rule.file.empty()) text += "files = " + toml_string(rule.file) + "\n";
  text += "variables = " + toml_string(rule.variable) + "\n";
  if (rule.keeps_default) text += "keep-default = true\n";
  if (rule.envelope.front().at.empty())
    return text + fmt::format("{}\n", fmt::join(keys_of(rule.envelope.front()), "\n"));
  text += "slices = [\n";
  for (const Bounds& bounds : rule.envelope)
    text += fmt::format("  {{ {} }},\n", fmt::join(keys_of(bounds), ", "));
  return text + "]\n";
}

void check_readable(const std::string& text) {
  if (text.size() > kMaxPolicyBytes)
    throw Error("the policy would be larger than 64 MiB; select fewer variables, or fewer steps");
  try {
    static_cast<void>(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("a name cannot be written in TOML ({}); rename or exclude it",
                            error.description()));
  }
}

}  // namespace

std::string learnt_policy(std::string_view preface, const Calibration& calibration,
                          Settings settings, Use use) {
  const Learnt& learnt = calibration.learnt;
  std::string text;
  for (const std::string_view line : split(preface, '\n')) {
    if (!line.empty()) text += fmt::format("# {}\n", line);
  }
  if (!learnt.rules.empty()) text += kLegend;
  if (!learnt.exclusions.empty()) text += kOnExclusions;
  const auto is_by_slice = [](const LearntRule& rule) { return !is_for_whole(rule.envelope); };
  if (std::ranges::none_of(learnt.rules, is_by_slice)) settings.by.clear();
  adopt(settings, {{}, learnt.exclusions});
  text += general_keys(settings, use);
  for (const LearntRule& rule : learnt.rules) text += rule_text(rule);

  constexpr std::size_t kListed = 50;
  const std::vector<std::string>& unexcused = calibration.unexcused;
  if (!unexcused.empty())
    text += fmt::format("\n# No rule was drafted for {}:\n",
                        count_text(unexcused.size(), "other difference"));
  for (std::size_t i = 0; i < std::min(unexcused.size(), kListed); ++i)
    text += "# " + toml_string(unexcused[i]) + "\n";
  check_readable(text);
  return text;
}

}  // namespace repdiff
