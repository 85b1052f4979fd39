#include "compare/match/metadata.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "model/text.h"

namespace repdiff {
namespace {

bool same_number(double x, double y, double resolution) {
  return x == y || std::fabs(x - y) < resolution || (std::isnan(x) && std::isnan(y));
}

// One is null if only the other side has the property.
struct Contrast {
  const Property* a;
  const Property* b;

  const std::string& name() const { return (a != nullptr ? a : b)->name; }

  std::size_t first_unlike_number() const {
    const double resolution = std::max(a->resolution, b->resolution);
    const auto unlike = std::ranges::mismatch(
        a->numbers, b->numbers, [&](double x, double y) { return same_number(x, y, resolution); });
    return static_cast<std::size_t>(unlike.in1 - a->numbers.begin());
  }

  bool is_equal() const {
    return a != nullptr && b != nullptr && a->text == b->text &&
           a->numbers.size() == b->numbers.size() && first_unlike_number() == a->numbers.size();
  }

  std::string text() const {
    if (a == nullptr || b == nullptr) {
      return fmt::format("{} is {} in {}, and absent in {}", name(), quoted(a != nullptr ? *a : *b),
                         a != nullptr ? "A" : "B", a != nullptr ? "B" : "A");
    }
    if (a->text == b->text && a->numbers.size() > 1) {
      if (a->numbers.size() != b->numbers.size()) {
        return fmt::format("{} has {} entries in A and {} in B", name(), a->numbers.size(),
                           b->numbers.size());
      }
      const std::size_t i = first_unlike_number();
      return fmt::format("{}[{}] is {} in A and {} in B", name(), i, a->numbers[i], b->numbers[i]);
    }
    const auto shared =
        static_cast<std::size_t>(std::ranges::mismatch(a->text, b->text).in1 - a->text.begin());
    return fmt::format("{} is {} in A and {} in B", name(), quoted(*a, shared), quoted(*b, shared));
  }

  static std::string quoted(const Property& property, std::size_t focus = 0) {
    const std::string text = excerpt(property_text(property), focus);
    return property.numbers.empty() ? '"' + text + '"' : text;
  }
};

std::vector<Contrast> differences(const Properties& a, const Properties& b) {
  std::unordered_map<std::string_view, const Property*> in_b;
  for (const Property& property : b) in_b.emplace(property.name, &property);
  std::vector<Contrast> found;
  std::vector<bool> paired(b.size());
  for (const Property& property : a) {
    const auto twin = in_b.find(property.name);
    const Contrast contrast{&property, twin != in_b.end() ? twin->second : nullptr};
    if (contrast.b != nullptr) paired[contrast.b - b.data()] = true;
    if (!contrast.is_equal()) found.push_back(contrast);
  }
  for (std::size_t i = 0; i < b.size(); ++i) {
    if (paired[i]) continue;
    // A name may stand twice, as `units` and `Units` do.
    const auto twin = [&](const Property& property) {
      return property.name == b[i].name && Contrast{&property, &b[i]}.is_equal();
    };
    if (in_b.at(b[i].name) == &b[i] || std::ranges::none_of(a, twin))
      found.push_back({nullptr, &b[i]});
  }
  return found;
}

// Renamed dimensions are harmless, but a name that has moved to another axis is not.
bool dimensions_moved(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  if (a.size() != b.size()) return false;
  const auto has = [](const auto& names, const std::string& name) {
    return std::ranges::find(names, name) != names.end();
  };
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] != b[axis] && !a[axis].empty() && has(b, a[axis])) return true;
  }
  return false;
}

}  // namespace

std::string property_text(const Property& property) {
  if (property.numbers.empty()) return property.text;
  return fmt::format("{}{}{}", fmt::join(property.numbers, ", "), property.text.empty() ? "" : " ",
                     property.text);
}

std::string facets_key(const Properties& facets, const std::set<std::string>& ignored) {
  std::string key;
  for (const Property& facet : facets) {
    if (!ignored.contains(facet.name)) key += facet.name + '\0' + property_text(facet) + '\0';
  }
  return key;
}

std::string structure_difference(const Variable& a, const Variable& b, std::string_view name_of_b) {
  if (dimensions_moved(a.dimensions, b.dimensions)) {
    return fmt::format("the dimensions are ({}) in A and ({}) in {}", fmt::join(a.dimensions, ", "),
                       fmt::join(b.dimensions, ", "), name_of_b);
  }
  if (a.shape != b.shape) {
    return fmt::format("the shape is {} in A and {} in {}", shape_text(a.shape),
                       shape_text(b.shape), name_of_b);
  }
  if ((a.dtype == DType::text) != (b.dtype == DType::text)) {
    return fmt::format("the type is {} in A and {} in {}", name_of(a.dtype), name_of(b.dtype),
                       name_of_b);
  }
  return {};
}

std::string meaning_difference(const Variable& a, const Variable& b, const Selection& selection) {
  if (a.meaning == b.meaning) return {};
  static const Properties kNone;
  auto found = differences(a.meaning ? *a.meaning : kNone, b.meaning ? *b.meaning : kNone);
  // Only a pattern that ends in the attribute's name, so that '*@*' lets no other unit or grid
  // through.
  std::erase_if(found, [&](const Contrast& contrast) {
    const std::string attribute = "@" + contrast.name();
    return std::ranges::any_of(selection.exclude, [&](const std::string& pattern) {
      return pattern.ends_with(attribute) && glob_matches(pattern, a.name + attribute);
    });
  });
  if (found.empty()) return {};
  if (found.size() == 1) return found.front().text();
  return fmt::format("{} (and {})", found.front().text(),
                     count_text(found.size() - 1, "more difference"));
}

std::vector<std::string> provenance_notes(const Properties& a, const Properties& b) {
  constexpr std::size_t kInFull = 5;
  constexpr std::size_t kByName = 15;
  const std::vector<Contrast> found = differences(a, b);
  std::vector<std::string> notes;
  std::vector<std::string> names;
  for (const Contrast& contrast : found) {
    if (notes.size() < kInFull) {
      notes.push_back(contrast.text());
    } else if (names.size() < kByName) {
      names.push_back(contrast.name());
    }
  }
  if (!names.empty()) {
    notes.push_back(fmt::format("provenance also differs in {}: {}{}",
                                count_text(found.size() - kInFull, "place"), fmt::join(names, ", "),
                                found.size() > kInFull + kByName ? ", ..." : ""));
  }
  return notes;
}

}  // namespace repdiff
