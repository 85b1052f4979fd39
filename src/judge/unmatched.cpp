#include "judge/unmatched.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "dataset/metadata.h"

namespace repdiff {
namespace {

std::string key_values(const std::vector<Properties>& side, const std::set<std::string>& names) {
  std::vector<std::string> values;
  for (const Properties& identity_keys : side) {
    std::vector<std::string> parts;
    for (const Property& key : identity_keys) {
      if (names.contains(key.name)) parts.push_back(property_text(key));
    }
    std::string value = parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, " "));
    if (std::ranges::find(values, value) != values.end()) continue;
    if (values.size() == 3) return fmt::format("{}, ...", fmt::join(values, ", "));
    values.push_back(std::move(value));
  }
  return fmt::format("{}", fmt::join(values, ", "));
}

bool match_without(const std::vector<Properties>& a, const std::vector<Properties>& b,
                   const std::set<std::string>& ignored) {
  const auto keys = [&](const std::vector<Properties>& side) {
    std::unordered_multiset<std::string> all;
    for (const Properties& identity_keys : side) all.insert(identity_text(identity_keys, ignored));
    return all;
  };
  return keys(a) == keys(b);
}

}  // namespace

std::string explain_unmatched(const std::vector<Match>& matches) {
  const auto missing = std::ranges::count(matches, nullptr, &Match::b);
  if (missing == 0 || missing != std::ranges::count(matches, nullptr, &Match::a)) return {};
  std::vector<Properties> a;
  std::vector<Properties> b;
  std::set<std::string> names;
  for (const Match& match : matches) {
    if (match.a != nullptr && match.b != nullptr) continue;
    if (!match.named->identity_keys) return {};
    for (const Property& key :
         (match.a != nullptr ? a : b).emplace_back(match.named->identity_keys())) {
      names.insert(key.name);
    }
  }

  // Ignore every fact, then heed again each one that does not keep the fields from matching.
  std::set<std::string> differing = names;
  for (const std::string& name : names) {
    differing.erase(name);
    if (!match_without(a, b, differing)) differing.insert(name);
  }
  if (differing.empty() || differing.size() > 2) return {};
  const bool none_match = 2 * static_cast<std::size_t>(missing) == matches.size();
  return fmt::format("{}, because only the {} differ{}: {} in A, {} in B",
                     none_match ? "no field matches"
                                : fmt::format("{} fields of each file have no match", missing),
                     fmt::join(differing, " and the "), differing.size() == 1 ? "s" : "",
                     key_values(a, differing), key_values(b, differing));
}

}  // namespace repdiff
