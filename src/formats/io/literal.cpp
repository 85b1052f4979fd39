#include "formats/io/literal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "model/error.h"
#include "model/text.h"

namespace repdiff {

const Literal& Literal::at(std::string_view name) const {
  const auto found = std::ranges::find(as(Kind::dictionary).items, name, &Literal::key);
  if (found != items.end()) return *found;
  throw Error(fmt::format("\"{}\" is missing", name));
}

const Literal& Literal::as(Kind expected) const {
  constexpr std::array kNames = {"something else", "true or false", "a count",     "a string",
                                 "a list",         "a tuple",       "a dictionary"};
  if (kind == expected) return *this;
  throw Error(fmt::format("{} is not {}",
                          key.empty() && text.empty()
                              ? kNames.at(static_cast<std::size_t>(kind))
                              : '"' + excerpt(key.empty() ? text : key, 0) + '"',
                          kNames.at(static_cast<std::size_t>(expected))));
}

Shape Literal::counts() const {
  Shape all;
  for (const Literal& item : (kind == Kind::tuple ? *this : as(Kind::list)).items)
    all.push_back(item.as(Kind::count).count);
  return all;
}

void Literal::require_unique_keys() const {
  std::unordered_set<std::string_view> keys;
  for (const Literal& item : items) {
    if (!keys.insert(item.key).second)
      throw Error(fmt::format("\"{}\" stands twice", excerpt(item.key, 0)));
  }
}

}  // namespace repdiff
