#include "dataset/metadata.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "dataset/spelling.h"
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
    if (a == nullptr || b == nullptr) {
      return (name() == "units" || name() == "calendar") &&
             same_attribute(name(), (a != nullptr ? a : b)->text, "");
    }
    return same_attribute(name(), a->text, b->text) && a->numbers.size() == b->numbers.size() &&
           first_unlike_number() == a->numbers.size();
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
  // A name may stand twice, as a grid's definition does, and its entries then pair in order.
  std::multimap<std::string_view, const Property*> in_b;
  for (const Property& property : b) in_b.emplace(property.name, &property);
  std::vector<Contrast> found;
  for (const Property& property : a) {
    const auto [twin, end] = in_b.equal_range(property.name);
    found.push_back({&property, twin != end ? in_b.extract(twin).mapped() : nullptr});
  }
  for (const auto& [name, property] : in_b) found.push_back({nullptr, property});
  std::erase_if(found, [](const Contrast& contrast) { return contrast.is_equal(); });
  return found;
}

}  // namespace

std::string dimension_meant(const std::string& name, const Variable& variable) {
  const auto has = [&](const char* own) {
    return std::ranges::count(variable.dimensions, own) > 0;
  };
  return name == "time" && !has("time") && has("time_step") ? "time_step" : name;
}

std::optional<std::size_t> axis_named(const std::string& name, const Variable& variable) {
  if (name.empty() || variable.dtype == DType::text || variable.is_attribute) return std::nullopt;
  const auto named = std::ranges::find(variable.dimensions, dimension_meant(name, variable));
  if (named != variable.dimensions.end()) return named - variable.dimensions.begin();
  for (std::size_t axis = 0; axis < variable.shape.size(); ++axis) {
    if (name == std::to_string(axis)) return axis;
  }
  return std::nullopt;
}

std::string property_text(const Property& property) {
  if (property.numbers.empty()) return property.text;
  return fmt::format("{}{}{}", fmt::join(property.numbers, ", "), property.text.empty() ? "" : " ",
                     property.text);
}

std::string identity_text(const Properties& identity_keys, const std::set<std::string>& ignored) {
  std::string key;
  for (const Property& each : identity_keys) {
    if (!ignored.contains(each.name)) key += each.name + '\0' + property_text(each) + '\0';
  }
  return key;
}

std::string dimension_difference(const Variable& a, const std::set<std::string>& all_in_a,
                                 const Variable& b, const std::set<std::string>& all_in_b,
                                 std::string_view name_of_b) {
  const auto fits = [&](const std::string& x, const std::string& y) {
    return x == y || x.empty() || y.empty() || (!all_in_b.contains(x) && !all_in_a.contains(y));
  };
  if (a.dimensions.size() != b.dimensions.size() ||
      std::ranges::equal(a.dimensions, b.dimensions, fits))
    return {};
  return fmt::format("the dimensions are ({}) in A and ({}) in {}", fmt::join(a.dimensions, ", "),
                     fmt::join(b.dimensions, ", "), name_of_b);
}

std::string structure_difference(const Variable& a, const Variable& b, std::string_view name_of_b) {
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

bool are_assumed_floats(const Variable& a, const Variable& b) {
  return std::min(a.typing, b.typing) != Typing::stated && a.dtype == b.dtype &&
         (a.dtype == DType::f32 || a.dtype == DType::f64);
}

std::vector<Property> attribute_differences(const Variable& a, const Variable& b) {
  if (a.required_attributes == b.required_attributes) return {};
  static const Properties kNone;
  std::vector<Property> found;
  for (const Contrast& contrast :
       differences(a.required_attributes ? *a.required_attributes : kNone,
                   b.required_attributes ? *b.required_attributes : kNone))
    found.push_back({contrast.name(), contrast.text()});
  return found;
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
