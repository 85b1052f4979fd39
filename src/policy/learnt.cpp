#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>

#include "model/error.h"
#include "model/text.h"
#include "policy/policy_file.h"
#include "policy/writing.h"

namespace repdiff {
namespace {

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

std::string name_text(const std::string& name) {
  const bool is_index = name.size() < 10 && (name == "0" || !name.starts_with('0')) &&
                        name.find_first_not_of("0123456789") == std::string::npos;
  return is_index ? name : toml_string(name);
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

std::string learnt_policy(const std::vector<std::string>& preface,
                          const std::vector<PolicyRule>& rules, const Settings& settings) {
  std::string text;
  for (const std::string& line : preface) text += "# " + line + "\n";
  text += std::string(kLegend) +
          general_keys(settings, settings.by.empty() ? "" : name_text(settings.by));
  for (const PolicyRule& rule : rules) text += rule_text(rule);
  check_readable(text);
  return text;
}

}  // namespace repdiff
