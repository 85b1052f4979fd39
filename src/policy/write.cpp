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

std::string layout_keys(const RawLayout& raw) {
  std::string text;
  if (raw.type) text += fmt::format("dtype = \"{}\"\n", raw_type_name(*raw.type));
  if (raw.shape) text += fmt::format("shape = [{}]\n", fmt::join(*raw.shape, ", "));
  if (raw.offset > 0) text += fmt::format("offset = {}\n", raw.offset);
  if (!raw.records.empty()) {
    std::vector<std::string> layouts(raw.records.size());
    std::ranges::transform(raw.records, layouts.begin(), &RecordLayout::text);
    text += fmt::format("layout = {}\n", list_of(layouts));
  }
  return text;
}

// The version, and the settings that say what is compared and how it is read.
std::string general_keys(const Settings& settings, const std::string& by = "") {
  std::string text = "version = 1\n";
  for (const auto& [key, patterns] : {std::pair("only", &settings.selection.only),
                                      std::pair("exclude", &settings.selection.exclude),
                                      std::pair("only-files", &settings.file_selection.only),
                                      std::pair("exclude-files", &settings.file_selection.exclude),
                                      std::pair("ignore-lines", &settings.reading.ignore_lines)}) {
    if (!patterns->empty()) text += fmt::format("{} = {}\n", key, list_of(*patterns));
  }
  std::vector<std::string> renamings;
  renamings.reserve(settings.renamings.size());
  for (const Renaming& renaming : settings.renamings)
    renamings.push_back(renaming.from + "=" + renaming.to);
  if (!renamings.empty()) text += fmt::format("rename = {}\n", list_of(renamings));
  for (const auto& [key, set] : {std::pair("broadcast", settings.broadcast),
                                 std::pair("fail-on-nan", settings.criteria.tolerance.fail_on_nan),
                                 std::pair("allow-missing", settings.criteria.allow_missing),
                                 std::pair("allow-extra", settings.criteria.allow_extra)}) {
    if (set) text += fmt::format("{} = true\n", key);
  }
  text += layout_keys(settings.reading.raw);
  if (!by.empty()) text += "by = " + name_text(by) + "\n";
  for (const FileLayout& layout : settings.layouts)
    text +=
        fmt::format("\n[[file]]\nfiles = {}\n{}", list_of(layout.files), layout_keys(layout.raw));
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
  // An array without a name goes by that of its file.
  bool is_file = false;
  std::set<std::string> beyond_limits;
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
    seen.beyond_limits.insert(judgement.reason);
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
  text += general_keys(settings);
  for (const auto* all : {&by_file, &by_name}) {
    for (const auto& [name, seen] : *all) {
      if (seen.needs_rule) text += rule_for(name, seen);
      if (!seen.beyond_limits.empty())
        unexcused.push_back(name + ": " + *seen.beyond_limits.begin());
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
  text += std::string(kLegend) + general_keys(settings, settings.by);
  for (const PolicyRule& rule : rules) text += rule_text(rule);
  check_readable(text);
  return text;
}

}  // namespace repdiff
