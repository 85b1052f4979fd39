#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "model/text.h"
#include "policy/policy_file.h"
#include "policy/writing.h"

namespace repdiff {
namespace {

// One pair of runs shows only one draw of the noise.
constexpr double kHeadroom = 4;

std::string with_headroom(double seen) { return limit_text(std::min(kHeadroom * seen, 1e308)); }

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
      text +=
          fmt::format("{} = {}  # seen: {}\n", key, with_headroom(greatest), number_text(greatest));
  }
  return text;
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
      const bool is_file = run.directories && file.bare;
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

}  // namespace repdiff
