#include "options/rule_index.h"

#include <algorithm>
#include <set>

namespace repdiff {
namespace {

// Under this key, an end is looked up as a start is.
std::string backwards(std::string_view text) {
  return '\0' + std::string(text.rbegin(), text.rend());
}

std::vector<std::string> keys_of(const std::vector<std::string>& patterns, bool are_names) {
  if (patterns.empty()) return {""};
  std::vector<std::string> starts;
  for (const std::string& pattern : patterns) {
    const std::string end = pattern.substr(pattern.find_last_of("*?[]\\") + 1);
    if (!are_names && pattern.starts_with('*') && !end.empty()) {
      // It also matches what lies below a name that is the pattern itself.
      starts.insert(starts.end(), {backwards(end), "*"});
    } else {
      // The names of series have `*` in them, where those of their fields go on.
      starts.push_back(pattern.substr(0, pattern.find_first_of(are_names ? "*" : "*?[\\")));
    }
  }
  return starts;
}

// Each name, and each backwards.
std::vector<std::string> keys_for(const auto& names) {
  std::vector<std::string> keys;
  for (const std::string_view name : names)
    keys.insert(keys.end(), {std::string(name), backwards(name)});
  return keys;
}

// Calls take(item) for each key that one of the names starts with.
void for_each_start(const auto& by_start, const std::vector<std::string>& names, auto take) {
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
    for (const std::string& file : keys_of(rule.files, rule.is_learnt())) {
      for (const std::string& variable : keys_of(rule.variables, rule.is_learnt()))
        rules_[file][variable].push_back(number);
    }
  }
}

std::vector<std::size_t> RuleIndex::candidates(
    const std::vector<std::string>& files,
    std::initializer_list<std::string_view> variables) const {
  if (rules_.empty()) return {};
  const std::vector<std::string> of_variable = keys_for(variables);
  std::set<const std::vector<std::size_t>*> lists;
  for_each_start(rules_, keys_for(files), [&](const auto& of_file) {
    for_each_start(of_file, of_variable, [&](const auto& numbers) { lists.insert(&numbers); });
  });
  std::vector<std::size_t> found;
  for (const std::vector<std::size_t>* numbers : lists) {
    const auto added = found.insert(found.end(), numbers->begin(), numbers->end());
    std::inplace_merge(found.begin(), added, found.end());
  }
  return found;
}

}  // namespace repdiff
