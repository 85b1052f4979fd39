#include "adapt/match.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "dataset/metadata.h"

namespace repdiff {
namespace {

using Variables = std::vector<const Variable*>;

Variables pointers_to(std::span<const Variable> variables, const Variables& more = {}) {
  Variables all;
  for (const Variable& variable : variables) all.push_back(&variable);
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

// Gives each match that lacks a B the first of `unused` with an equal key, and takes that out.
template <class KeyOf>
void pair_by(std::vector<Match>& matches, Variables& unused, KeyOf key_of) {
  std::unordered_map<std::string, std::vector<std::size_t>> waiting;
  for (std::size_t i = unused.size(); i-- > 0;) waiting[key_of(*unused[i], false)].push_back(i);
  for (Match& match : matches) {
    if (match.b != nullptr) continue;
    const auto found = waiting.find(key_of(*match.a, true));
    if (found == waiting.end() || found->second.empty()) continue;
    match.b = std::exchange(unused[found->second.back()], nullptr);
    found->second.pop_back();
  }
  std::erase(unused, nullptr);
}

void pair_across_schemes(std::vector<Match>& matches, Variables& unused) {
  std::set<std::pair<int, int>> schemes;
  std::set<int> schemes_in_b;
  for (const Variable* b : unused) schemes_in_b.insert(b->key_scheme);
  for (const Match& match : matches) {
    for (const int in_b : schemes_in_b) {
      if (match.b == nullptr && match.a->key_scheme != in_b)
        schemes.emplace(match.a->key_scheme, in_b);
    }
  }
  for (const auto& pair : schemes) {
    pair_by(matches, unused, [&](const Variable& variable, bool in_a) {
      const bool takes_part =
          variable.identity_keys && variable.key_scheme == (in_a ? pair.first : pair.second);
      return takes_part ? "=" + identity_text(variable.identity_keys())
                        : std::string(in_a ? "a" : "b");
    });
  }
}

const Variable* only_variable(const Dataset& dataset, const Shape& unnamed,
                              const Selection& selection) {
  const Variables chosen = candidates_for_unnamed(dataset, selection);
  if (chosen.size() > 1) {
    const auto data = std::ranges::find(chosen, Role::data, &Variable::role);
    const Variable& example = *(data != chosen.end() ? *data : chosen.front());
    const char* quote = example.name.find(' ') == std::string::npos ? "" : "'";
    const std::string as_table =
        dataset.is_textual() && example.key.empty()
            ? fmt::format(" (as a table it is {}x{}, and the array is {})",
                          element_count(example.shape), chosen.size(), shape_text(unnamed))
            : "";
    throw Error(fmt::format(
        "an array without a name pairs with one variable, but {} has {}{}; choose one, as "
        "with --only {}{}{}",
        dataset.label, chosen.size(), as_table, quote, example.name, quote));
  }
  return chosen.empty() ? nullptr : chosen.front();
}

std::vector<Match> match_unnamed(const Dataset& a, const Dataset& b, const Selection& selection) {
  const Variable* named = only_variable(a.is_unnamed ? b : a,
                                        (a.is_unnamed ? a : b).variables.front().shape, selection);
  if (named == nullptr) return {};
  return {{a.is_unnamed ? &a.variables.front() : named, a.is_unnamed ? named : &b.variables.front(),
           named}};
}

void add_implied(std::vector<Match>& matches, const Dataset& a, const Dataset& b) {
  for (const auto& [dataset, side] : {std::pair(&a, &Match::a), std::pair(&b, &Match::b)}) {
    for (const Variable& implied : dataset->implied) {
      const auto unpaired = std::ranges::find_if(matches, [&, side = side](const Match& match) {
        return match.*side == nullptr && match.named->key == implied.key;
      });
      if (unpaired == matches.end()) continue;
      (*unpaired).*side = &implied;
      unpaired->source = unpaired->a;
      std::rotate(matches.begin(), unpaired, unpaired + 1);
    }
  }
}

// Where a variable is on one side only, its attributes would say the same again.
void drop_orphaned_attributes(std::vector<Match>& matches) {
  std::unordered_set<std::string_view> unmatched;
  for (const Match& match : matches) {
    if (match.a == nullptr || match.b == nullptr) unmatched.insert(match.named->name);
  }
  std::erase_if(matches, [&](const Match& match) {
    return match.named->is_attribute && (match.a == nullptr || match.b == nullptr) &&
           unmatched.contains(match.named->owner);
  });
}

}  // namespace

std::vector<const Variable*> candidates_for_unnamed(const Dataset& dataset,
                                                    const Selection& selection) {
  Variables chosen = pointers_to(dataset.variables);
  std::erase_if(chosen,
                [&](const Variable* v) { return v->is_attribute || !selection.includes(*v); });
  // A layer that is named in full is meant without its children.
  const auto is_child = [&](const Variable* v) { return !any_matches(selection.only, *v); };
  if (!std::ranges::all_of(chosen, is_child)) std::erase_if(chosen, is_child);
  return chosen;
}

std::vector<Match> match_variables(const Dataset& a, const Dataset& b, const Selection& selection,
                                   const std::array<Variables, 2>& attributes) {
  const bool has_unnamed = a.is_unnamed || b.is_unnamed;
  const auto named = [&](const Dataset& own) {
    return std::span(own.variables).first(has_unnamed ? 0 : own.variables.size());
  };
  std::vector<Match> matches;
  matches.reserve(a.variables.size() + attributes[0].size());
  for (const Variable* variable : pointers_to(named(a), attributes[0]))
    matches.push_back({variable, nullptr, variable});
  Variables unused = pointers_to(named(b), attributes[1]);
  const bool by_key = a.is_textual() == b.is_textual();
  pair_by(matches, unused, [&](const Variable& variable, bool /*in_a*/) {
    return by_key && !variable.key.empty() ? static_cast<char>(variable.key_scheme) + variable.key
                                           : variable.name;
  });
  if (by_key) pair_across_schemes(matches, unused);
  // Textual variables keep their partners when a line's wording changes, which `words` reports.
  pair_by(matches, unused, [](const Variable& variable, bool in_a) {
    const bool takes_part = variable.open_text && !variable.is_attribute;
    return takes_part ? "=" + variable.name : std::string(in_a ? "a" : "b");
  });
  for (const Variable* extra : unused) matches.push_back({nullptr, extra, extra});
  if (by_key) add_implied(matches, a, b);

  std::erase_if(matches, [&](const Match& match) { return !selection.includes(*match.named); });
  drop_orphaned_attributes(matches);
  if (has_unnamed)
    std::ranges::copy(match_unnamed(a, b, selection), std::inserter(matches, matches.begin()));
  if (!a.keep_order) {
    std::ranges::stable_sort(matches, natural_less,
                             [](const Match& m) -> std::string_view { return m.named->name; });
  }
  return matches;
}

}  // namespace repdiff
