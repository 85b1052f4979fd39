#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "model/text.h"
#include "policy/policy_file.h"

namespace repdiff {
namespace {

// One pair of runs shows only one draw of the noise.
constexpr double kHeadroom = 4;

std::string quoted(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string list_of(const std::vector<std::string>& texts) {
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), quoted);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string with_headroom(double seen) { return limit_text(std::min(kHeadroom * seen, 1e308)); }

// What the run showed of the variables of one name, in all files.
struct Seen {
  double greatest_diff = 0;
  double rel_diff = 0;
  // Whether the default rule may not be enough.
  bool needs_rule = false;
  bool is_pattern = false;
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

std::string general_keys(const Settings& settings) {
  std::string text = "version = 1\n";
  for (const auto& [key, patterns] :
       {std::pair("only", &settings.selection.only),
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
                                 std::pair("fail-on-nan", settings.terms.tolerance.fail_on_nan),
                                 std::pair("allow-missing", settings.terms.allow_missing),
                                 std::pair("allow-extra", settings.terms.allow_extra)}) {
    if (set) text += fmt::format("{} = true\n", key);
  }
  const RawLayout& raw = settings.reading.raw;
  if (raw.type)
    text += fmt::format("dtype = \"{}{}\"\n", name_of(raw.type->type),
                        raw.type->big_endian ? "be" : "");
  if (raw.shape) text += fmt::format("shape = [{}]\n", fmt::join(*raw.shape, ", "));
  if (raw.offset > 0) text += fmt::format("offset = {}\n", raw.offset);
  return text;
}

std::string rule_for(const std::string& name, const Seen& seen) {
  std::string text = fmt::format("\n[[rule]]\nvariables = {}\n",
                                 quoted(seen.is_pattern ? name : literal_pattern(name)));
  for (const auto& [key, greatest] :
       {std::pair("atol", seen.greatest_diff), std::pair("norm-tol", seen.rel_diff)}) {
    if (std::isfinite(greatest))
      text +=
          fmt::format("{} = {}  # seen: {}\n", key, with_headroom(greatest), number_text(greatest));
  }
  return text;
}

}  // namespace

std::string draft_policy(const RunResult& run, const Settings& settings) {
  std::map<std::string, Seen, decltype(&natural_less)> by_name(natural_less);
  std::vector<std::string> unexcused;
  for (const FileResult& file : run.files) {
    if (file.variables.empty() && file.verdict > Verdict::close)
      unexcused.push_back(file.name + ": " + file.reason);
    for (const VariableResult& variable : file.variables) {
      add_variable(by_name[variable.name], variable,
                   run.tolerance.is_auto() && variable.policy_rule.empty());
    }
  }

  std::string text = fmt::format(
      "# A starting point, to be reviewed: each limit is {} times the greatest difference seen "
      "between\n"
      "# {} and {}. Variables without a rule keep the default, which accepts rounding noise.\n",
      kHeadroom, quoted(run.a), quoted(runs_text(run)));
  text += general_keys(settings);
  for (const auto& [name, seen] : by_name) {
    if (seen.needs_rule) text += rule_for(name, seen);
    if (!seen.beyond_limits.empty()) unexcused.push_back(name + ": " + *seen.beyond_limits.begin());
  }

  constexpr std::size_t kListed = 50;
  if (!unexcused.empty())
    text += fmt::format("\n# No rule was drafted for {}:\n",
                        count_text(unexcused.size(), "other difference"));
  for (std::size_t i = 0; i < std::min(unexcused.size(), kListed); ++i)
    text += "# " + quoted(unexcused[i]) + "\n";
  return text;
}

}  // namespace repdiff
