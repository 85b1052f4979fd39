#include "compare/scope/rule_index.h"

#include <algorithm>

namespace repdiff {
namespace {

std::vector<std::string> starts_of(std::vector<std::string> patterns, bool are_names) {
  if (patterns.empty()) return {""};
  for (std::string& pattern : patterns) {
    // The names of series have `*` in them, where those of their fields go on.
    pattern.resize(std::min(pattern.find_first_of(are_names ? "*" : "*?[\\"), pattern.size()));
  }
  return patterns;
}

// Calls take(item) for each key that one of the names starts with.
void for_each_start(const auto& by_start, std::initializer_list<std::string_view> names,
                    auto take) {
  for (std::string_view name : names) {
    for (auto after = by_start.upper_bound(name); after != by_start.begin();
         after = by_start.upper_bound(name)) {
      const auto& [start, item] = *std::prev(after);
      if (name.starts_with(start)) {
        take(item);
        if (start.empty()) break;
        name = name.substr(0, start.size() - 1);
      } else {
        name = name.substr(0, std::ranges::mismatch(name, start).in1 - name.begin());
      }
    }
  }
}

}  // namespace

RuleIndex::RuleIndex(const std::vector<PolicyRule>& rules) {
  for (std::size_t number = 0; number < rules.size(); ++number) {
    const PolicyRule& rule = rules[number];
    for (const std::string& file : starts_of(rule.files, rule.is_learnt())) {
      for (const std::string& variable : starts_of(rule.variables, rule.is_learnt()))
        rules_[file][variable].push_back(number);
    }
  }
}

std::vector<std::size_t> RuleIndex::candidates(
    std::initializer_list<std::string_view> files,
    std::initializer_list<std::string_view> variables) const {
  std::vector<std::size_t> found;
  for_each_start(rules_, files, [&](const auto& of_file) {
    for_each_start(of_file, variables, [&](const std::vector<std::size_t>& numbers) {
      found.insert(found.end(), numbers.begin(), numbers.end());
    });
  });
  std::ranges::sort(found);
  return found;
}

}  // namespace repdiff
