#include "formats/grib/naming.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace repdiff::grib {
namespace {

using Groups = std::unordered_map<std::string, std::vector<std::size_t>>;

Groups grouped(const std::vector<std::string>& names) {
  Groups groups;
  for (std::size_t i = 0; i < names.size(); ++i) groups[names[i]].push_back(i);
  return groups;
}

// The part with its leading slash; empty if there is none.
std::string_view part_with(std::string_view parts, const std::string& label) {
  const std::size_t at = parts.find(label);
  if (at == std::string_view::npos) return {};
  return parts.substr(at, parts.find('/', at + 1) - at);
}

}  // namespace

void Namer::add(std::string short_name, const TextKeys& keys) {
  Candidate candidate{std::move(short_name), ""};
  for (const TextKey& entry : keys) {
    if (entry.text.empty() || entry.opaque) continue;
    if (entry.name == "level type" || entry.name == "level") {
      candidate.stem.append("/").append(entry.text);
      continue;
    }
    std::string label = std::string("/").append(entry.name).append("=");
    std::ranges::replace(label, ' ', '-');
    candidate.parts.append(label).append(entry.text);
    if (std::ranges::find(labels_, label) == labels_.end()) labels_.push_back(std::move(label));
  }
  candidates_.push_back(std::move(candidate));
}

std::vector<std::string> Namer::names() const {
  std::vector<std::string> names;
  names.reserve(candidates_.size());
  for (const Candidate& candidate : candidates_) names.push_back(candidate.stem);
  for (const auto& [stem, group] : grouped(names)) tell_apart(group, names);
  for (const auto& [name, group] : grouped(names)) {
    if (group.size() == 1) continue;
    for (std::size_t nth = 0; nth < group.size(); ++nth) {
      names[group[nth]].append("#").append(std::to_string(nth + 1));
    }
  }
  return names;
}

// Adds each part that makes more of the group's names distinct.
void Namer::tell_apart(const std::vector<std::size_t>& group,
                       std::vector<std::string>& names) const {
  std::size_t distinct = 1;
  for (const std::string& label : labels_) {
    if (distinct == group.size()) return;
    std::unordered_set<std::string> longer;
    for (const std::size_t i : group) {
      longer.insert(std::string(names[i]).append(part_with(candidates_[i].parts, label)));
    }
    if (longer.size() == distinct) continue;
    distinct = longer.size();
    for (const std::size_t i : group) names[i] += part_with(candidates_[i].parts, label);
  }
}

}  // namespace repdiff::grib
