// Writes policies: drafted from one run, or learnt from an ensemble.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "model/error.h"
#include "model/text.h"
#include "policy/policy_file.h"

namespace repdiff {
namespace {

// In quotes, and on one line.
std::string toml_string(const std::string& text) {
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

std::string list_of(const std::vector<std::string>& texts) {
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), toml_string);
  return fmt::format("[{}]", fmt::join(items, ", "));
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
  for (const FileLayout& layout : settings.layouts) {
    arguments.settings.reading.raw = layout.raw;
    text += fmt::format("\n[[file]]\nfiles = {}\n{}", list_of(layout.files),
                        key_lines(options, kFileKey));
  }
  return text;
}

// One pair of runs shows only one draw of the noise.
constexpr double kHeadroom = 4;

// What the run showed of the variables of one name, in all files.
struct Seen {
  double greatest_diff = 0;
  double rel_diff = 0;
  // Whether the default rule may not be enough.
  bool needs_rule = false;
  bool is_pattern = false;
  // Whether the name is a file's, because its one array has none.
  bool is_file = false;
  std::set<std::string> unexcused_reasons;
};

void add_variable(Seen& seen, const VariableResult& variable, bool judged_by_auto) {
  const Judgement& judgement = variable.judgement;
  const Statistics& numbers = judgement.statistics;
  seen.greatest_diff = std::max({seen.greatest_diff, -numbers.min_diff, numbers.max_diff});
  seen.rel_diff = std::max(seen.rel_diff, numbers.rel_diff);
  seen.is_pattern = variable.slices && !variable.slices->labels.empty();
  if (judgement.passed() || !judgement.would_pass.is_auto()) {
    seen.needs_rule |= numbers.differing > 0 && (!judgement.passed() || !judged_by_auto);
  } else {
    seen.unexcused_reasons.insert(judgement.reason);
  }
}

std::string rule_for(const std::string& name, const Seen& seen) {
  std::string text = fmt::format("\n[[rule]]\n{} = {}\n", seen.is_file ? "files" : "variables",
                                 toml_string(seen.is_pattern ? name : literal_pattern(name)));
  for (const auto& [key, greatest] :
       {std::pair("atol", seen.greatest_diff), std::pair("norm-tol", seen.rel_diff)}) {
    if (std::isfinite(greatest))
      text += fmt::format("{} = {}  # seen: {}\n", key,
                          limit_text(std::min(kHeadroom * greatest, 1e308)), number_text(greatest));
  }
  return text;
}

constexpr std::string_view kLegend =
    R"(#
# Each rule is for one variable, and gives its name as it is, not as a pattern. Variables without
# a rule keep the default, which accepts only rounding noise.
#   atol, norm-tol  limits on the greatest difference and on rel-diff
#   members         the least and greatest rel-diff in the ensemble
#   reference       the least and greatest value there, by which another reference is noticed
#   tested = false  the spread has grown to the size of the field, so only a blow-up fails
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
  if (!bounds.tested) keys.emplace_back("tested = false");
  if (const std::optional<Interval>& seen = bounds.members) {
    const auto rounded = [](double rel_diff) { return number_text(std::min(rel_diff, 1e308), 2); };
    keys.push_back(
        fmt::format("members = [{}, {}]", rounded(seen->least), rounded(seen->greatest)));
  }
  if (const std::optional<Interval>& values = bounds.reference) {
    keys.push_back(fmt::format("reference = [{}, {}]", float_text(values->least),
                               float_text(values->greatest)));
  }
  return keys;
}

std::string rule_text(const PolicyRule& rule) {
  std::string text = "\n[[rule]]\n";
  if (!rule.files.empty()) text += "files = " + toml_string(rule.files.front()) + "\n";
  text += "variables = " + toml_string(rule.variables.front()) + "\n";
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

std::string draft_policy(const RunResult& run, const Settings& settings) {
  std::map<std::string, Seen, decltype(&natural_less)> by_name(natural_less);
  auto by_file = by_name;
  std::vector<std::string> unexcused;
  for (const FileResult& file : run.files) {
    if (file.variables.empty() && file.verdict > Verdict::close)
      unexcused.push_back(file.name + ": " + file.reason);
    for (const VariableResult& variable : file.variables) {
      const bool is_file = run.directories && file.is_unnamed;
      Seen& seen = (is_file ? by_file : by_name)[is_file ? file.name : variable.name];
      seen.is_file = is_file;
      add_variable(seen, variable, run.tolerance.is_auto() && variable.policy_rule.empty());
    }
  }

  std::string text = fmt::format(
      "# A starting point, to be reviewed: each limit is {} times the greatest difference seen "
      "between\n"
      "# {} and {}. Variables without a rule keep the default, which accepts rounding noise.\n",
      kHeadroom, toml_string(run.a), toml_string(runs_text(run)));
  text += general_keys(settings, kDrafted);
  for (const auto* all : {&by_file, &by_name}) {
    for (const auto& [name, seen] : *all) {
      if (seen.needs_rule) text += rule_for(name, seen);
      if (!seen.unexcused_reasons.empty())
        unexcused.push_back(name + ": " + *seen.unexcused_reasons.begin());
    }
  }

  constexpr std::size_t kListed = 50;
  if (!unexcused.empty())
    text += fmt::format("\n# No rule was drafted for {}:\n",
                        count_text(unexcused.size(), "other difference"));
  for (std::size_t i = 0; i < std::min(unexcused.size(), kListed); ++i)
    text += "# " + toml_string(unexcused[i]) + "\n";
  return text;
}

std::string learnt_policy(std::string_view preface, const std::vector<PolicyRule>& rules,
                          const Settings& settings) {
  std::string text;
  for (const std::string_view line : split(preface, '\n')) {
    if (!line.empty()) text += fmt::format("# {}\n", line);
  }
  text += std::string(kLegend) + general_keys(settings, kLearnt);
  for (const PolicyRule& rule : rules) text += rule_text(rule);
  check_readable(text);
  return text;
}

}  // namespace repdiff
