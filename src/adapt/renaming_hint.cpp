#include "adapt/renaming_hint.h"

#include <fmt/format.h>

#include <algorithm>

#include "options/rename.h"

namespace repdiff {
namespace {

// What all the names start and end with.
std::pair<std::string, std::string> shared_ends(const std::vector<std::string>& names) {
  std::string head = names.front();
  for (const std::string& name : names)
    head.erase(std::ranges::mismatch(head, name).in1, head.end());
  std::string tail = names.front().substr(head.size());
  for (const std::string& name : names) {
    const std::string_view rest = std::string_view(name).substr(head.size());
    tail.erase(tail.begin(),
               std::mismatch(tail.rbegin(), tail.rend(), rest.rbegin(), rest.rend()).first.base());
  }
  return {head, tail};
}

}  // namespace

std::string renaming_hint(std::vector<std::string> only_in_a, std::vector<std::string> only_in_b) {
  if (only_in_a.size() < 2 || only_in_a.size() != only_in_b.size()) return {};
  auto [from_head, from_tail] = shared_ends(only_in_b);
  auto [to_head, to_tail] = shared_ends(only_in_a);
  // What is the same next to the `*` may as well be part of it.
  while (!from_head.empty() && to_head.ends_with(from_head.back())) {
    from_head.pop_back();
    to_head.pop_back();
  }
  while (!from_tail.empty() && to_tail.starts_with(from_tail.front())) {
    from_tail.erase(0, 1);
    to_tail.erase(0, 1);
  }
  if ((from_head + from_tail + to_head + to_tail).find_first_of("*='") != std::string::npos)
    return {};
  Renaming renaming{from_head + "*" + from_tail, to_head + "*" + to_tail};
  // A renaming applies to both sides, so it must turn the longer names into the shorter.
  if (renaming.from.size() < renaming.to.size()) std::swap(renaming.from, renaming.to);
  for (std::vector<std::string>* names : {&only_in_a, &only_in_b}) {
    for (std::string& name : *names) name = renamed({renaming}, name);
    std::ranges::sort(*names);
  }
  if (only_in_a != only_in_b) return {};
  return fmt::format("--rename '{}={}' would pair the names that are on one side only",
                     renaming.from, renaming.to);
}

}  // namespace repdiff
