// Finds the few rules that can match a variable, since a calibrated policy has one for each.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "options/settings.h"

namespace repdiff {

class RuleIndex {
 public:
  explicit RuleIndex(const std::vector<PolicyRule>& rules);

  // In order: the numbers of all rules that match a file by one of these names and a variable by
  // one of those, and of some that do not.
  std::vector<std::size_t> candidates(const std::vector<std::string>& files,
                                      std::initializer_list<std::string_view> variables) const;

 private:
  // By the part of a pattern before its first wildcard or, if it starts with `*`, after its last.
  template <class Item>
  using ByKey = std::map<std::string, Item, std::less<>>;

  ByKey<ByKey<std::vector<std::size_t>>> rules_;
};

}  // namespace repdiff
