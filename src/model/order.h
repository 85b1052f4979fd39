// The order in which variables were computed.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/text.h"

namespace repdiff {

class ComputationOrder {
 public:
  ComputationOrder() = default;
  // A name that is given twice keeps its first place.
  explicit ComputationOrder(const std::vector<std::string>& names) {
    for (const std::string& name : names) places_.emplace(name, places_.size());
  }

  bool empty() const { return places_.empty(); }
  std::optional<std::size_t> place_of(const std::string& name) const {
    const auto found = places_.find(name);
    return found != places_.end() ? std::optional(found->second) : std::nullopt;
  }
  // For the path of a file, which may be listed without its extension.
  std::optional<std::size_t> place_of_file(const std::string& path) const {
    const std::optional<std::size_t> own = place_of(path);
    return own ? own : place_of(path.substr(0, path.rfind('.')));
  }

 private:
  std::unordered_map<std::string, std::size_t> places_;
};

// A name to a line, without the blanks around it, or the mark that some editors put first.
inline std::vector<std::string> listed_names(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r";
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> names;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t first = line.find_first_not_of(kBlanks);
    if (first != line.npos)
      names.emplace_back(line.substr(first, line.find_last_not_of(kBlanks) + 1 - first));
  }
  return names;
}

// Items without a place come last, in the order that they had. Returns the number of the others.
template <class Item, class PlaceOf>
std::size_t sort_by_place(std::vector<Item>& items, PlaceOf place_of) {
  std::vector<std::pair<std::size_t, std::size_t>> keys;
  std::size_t placed = 0;
  for (const Item& item : items) {
    const std::optional<std::size_t> place = place_of(item);
    keys.emplace_back(place.value_or(~std::size_t{0}), keys.size());
    placed += place ? 1 : 0;
  }
  std::ranges::sort(keys);
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const auto& key : keys) sorted.push_back(std::move(items[key.second]));
  items = std::move(sorted);
  return placed;
}

}  // namespace repdiff
