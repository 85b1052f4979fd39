#include "formats/hdf5/metadata.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <sstream>
#include <unordered_set>

#include "formats/hdf5/characters.h"
#include "formats/hdf5/limits.h"
#include "formats/io/memory_variable.h"
#include "formats/io/vocabulary.h"
#include "model/text.h"

namespace repdiff::hdf5 {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

MetadataKind kind_of(const Object& object, const Attribute& attribute) {
  // Outside openPMD, a date may be the model's and not that of writing.
  const char* global = attribute.name == "date" && object.attribute("openPMD") ? "@openPMD " : "@";
  return metadata_kind((object.path.empty() ? global : "") + attribute.name,
                       attribute.text ? Named::text_attribute : Named::numeric_attribute,
                       attribute.text.value_or(""));
}

// The paths that these attributes name. As in the CF conventions, a name is looked for in the group
// of the attribute's owner and then in the groups above.
std::unordered_set<std::string> named_by(const std::vector<Object>& objects,
                                         std::initializer_list<std::string_view> attributes) {
  std::unordered_set<std::string_view> paths;
  std::unordered_set<std::string> named;
  for (const Object& object : objects) {
    for (const std::string_view attribute : attributes) {
      if (object.text_of(attribute).empty()) continue;
      if (paths.empty()) {
        for (const Object& other : objects) paths.insert(other.path);
      }
      std::istringstream names{std::string(object.text_of(attribute))};
      for (std::string name; names >> name;) {
        if (name.ends_with(':')) name.pop_back();
        std::string group = object.variables.empty() ? object.path : parent_of(object.path);
        const auto resolved = [&] {
          return (std::filesystem::path("/" + group) / name).lexically_normal().string().substr(1);
        };
        while (!group.empty() && !paths.contains(resolved())) group = parent_of(group);
        named.insert(resolved());
      }
    }
  }
  return named;
}

bool has_in_units(const Properties& required, std::string_view part) {
  const auto units = std::ranges::find(required, "units", &Property::name);
  return units != required.end() && lower_case(units->text).find(part) != std::string::npos;
}

// As defined in section 4 of the CF conventions.
bool is_latitude_or_longitude(const Object& object) {
  const std::string units = lower_case(std::string(object.text_of("units")));
  return (units.starts_with("degree") &&
          is_one_of(units.substr(std::min(units.find_first_not_of("s_", 6), units.size())),
                    {"north", "east", "n", "e"})) ||
         is_one_of(object.text_of("standard_name"), {"latitude", "longitude"});
}

bool is_flags(const Object& object) {
  return std::any_of(
      object.attributes.begin(), object.attributes.end(), [](const Attribute& attribute) {
        return is_one_of(attribute.name, {"flag_values", "flag_masks", "flag_meanings"});
      });
}

std::string all_text(const Variable& variable) {
  if (variable.dtype != DType::text)
    return fmt::format("{}", fmt::join(all_numbers(variable), ", "));
  std::string text;
  const std::uint64_t count = element_count(variable.shape);
  if (count == 0) return text;
  const std::unique_ptr<Cursor> cursor = variable.open();
  cursor->load(Box::whole(variable.shape));
  for (std::uint64_t i = 0; i < count; ++i) {
    text.append(i == 0 ? "" : " ").append(*static_cast<const std::string_view*>(cursor->next(1)));
    check_text_size(text.size());
  }
  return text;
}

// "a.b" may be a dataset and a member of "a" at once.
template <class Item>
void make_names_unique(std::vector<Item>& items) {
  std::unordered_set<std::string_view> taken(items.size());
  for (Item& item : items) {
    const std::size_t length = item.name.size();
    if constexpr (std::is_same_v<Item, Variable>) {
      if (taken.contains(item.name)) item.aliases = {item.name};
    }
    for (int n = 2; !taken.insert(item.name).second; ++n) {
      item.name = fmt::format("{} ({})", item.name.substr(0, length), n);
    }
  }
}

class Assembler {
 public:
  Assembler(std::string format, const std::vector<Object>& objects, std::uint64_t file_size)
      : coordinates_(named_by(objects, {"coordinates", "bounds", "climatology"})),
        projections_(named_by(objects, {"grid_mapping"})),
        formula_terms_(named_by(objects, {"formula_terms"})),
        allowance_(unwritten_allowance(file_size)) {
    dataset_.format = std::move(format);
    dataset_.variables.reserve(objects.size());
  }

  void add(Object& object) {
    if (!object.note.empty()) dataset_.notes.push_back(object.note);
    Properties required = required_attributes_of(object);
    const Role role = role_of(object, required);
    account_for_unwritten(object, required);
    for (Variable& variable : object.variables) {
      if (variable.role == Role::data) variable.role = role;
      if (!required.empty()) {
        auto all = std::make_shared<Properties>(required);
        if (variable.required_attributes)
          all->insert(all->end(), variable.required_attributes->begin(),
                      variable.required_attributes->end());
        variable.required_attributes = std::move(all);
      }
      add_variable(std::move(variable), object.holds_characters);
    }
    const bool locates = role == Role::coordinate || projections_.contains(object.path) ||
                         object.attribute("grid_mapping_name") != nullptr;
    for (Attribute& attribute : object.attributes) {
      if (!is_structure(object, attribute.name)) add_attribute(object, attribute, locates);
    }
  }

  Dataset finish() {
    note_unwritten("never written", never_written_);
    note_unwritten("only partly written", partly_written_);
    make_names_unique(dataset_.variables);
    make_names_unique(dataset_.attributes);
    return std::move(dataset_);
  }

 private:
  // NetCDF's dimensions are compared as those of its variables. In plain HDF5, a dataset's list of
  // scales is compared instead.
  bool is_structure(const Object& object, std::string_view name) const {
    if (dataset_.format == "HDF5") return name == "REFERENCE_LIST";
    return is_bookkeeping(name) ||
           (is_dimension_scale(object) && is_one_of(name, {"CLASS", "NAME"}));
  }

  static Properties required_attributes_of(const Object& object) {
    Properties required;
    for (const Attribute& attribute : object.attributes) {
      if (!attribute.text || kind_of(object, attribute) != MetadataKind::required_attributes)
        continue;
      const std::string lower = lower_case(attribute.name);
      required.push_back({object.attribute(lower) ? attribute.name : lower, *attribute.text});
    }
    std::stable_sort(required.begin(), required.end(),
                     [](const Property& a, const Property& b) { return a.name < b.name; });
    make_names_unique(required);
    return required;
  }

  Role role_of(const Object& object, const Properties& required) const {
    if (object.variables.empty()) return Role::data;
    const std::vector<std::string>& dimensions = object.variables[0].dimensions;
    const bool names_its_dimension =
        dimensions.size() == 1 && dimensions[0] == last_component(object.path);
    if (names_its_dimension || is_dimension_scale(object) || has_in_units(required, " since") ||
        coordinates_.contains(object.path)) {
      return Role::coordinate;
    }
    if (is_flags(object)) return Role::category;
    // A formula's other terms, such as the surface pressure, are results.
    const bool defines =
        (formula_terms_.contains(object.path) && object.variables[0].shape.size() <= 1) ||
        has_in_units(required, "yyyy") || has_in_units(required, "%y") ||
        is_latitude_or_longitude(object) ||
        metadata_kind(last_component(object.path), Named::variable) == MetadataKind::definition;
    return defines ? Role::definition : Role::data;
  }

  void account_for_unwritten(Object& object, Properties& required) {
    const Unwritten& unwritten = object.unwritten;
    if (unwritten.bytes > allowance_) {
      object.variables = {unreadable(
          object.path, fmt::format("its shape is {}, but so little of that was written that it is "
                                   "past the limit of 64 GiB of unwritten data in a file",
                                   shape_text(object.variables.at(0).shape)))};
      return;
    }
    allowance_ -= unwritten.bytes;
    if (unwritten.amount == Unwritten::Amount::none) return;
    const bool all = unwritten.amount == Unwritten::Amount::all;
    (all ? never_written_ : partly_written_).push_back(object.path);
    // The zeros that are read in its place must not match zeros that were written.
    if (unwritten.undefined)
      required.push_back({"unwritten data without a fill value", all ? "all" : unwritten.part});
  }

  void add_variable(Variable variable, bool holds_characters) {
    try {
      if (holds_characters && variable.error.empty()) join_characters(variable);
      dataset_.dimensions.insert(variable.dimensions.begin(), variable.dimensions.end());
      if (variable.error.empty() && variable.dtype == DType::text &&
          element_count(variable.shape) <= kMiB &&
          metadata_kind(last_component(variable.name), Named::variable) ==
              MetadataKind::provenance) {
        dataset_.attributes.push_back({variable.name, "", all_text(variable), true});
        return;
      }
    } catch (const Error& error) {
      variable.error = error.what();
    }
    dataset_.variables.push_back(std::move(variable));
  }

  void add_attribute(const Object& object, Attribute& attribute, bool locates) {
    const MetadataKind kind = kind_of(object, attribute);
    if (kind == MetadataKind::encoding ||
        (kind == MetadataKind::required_attributes && !object.variables.empty()))
      return;
    const std::string name = object.path + "@" + attribute.name;
    const auto add_text = [&](const std::string& suffix, const std::string& text) {
      dataset_.attributes.push_back({name + suffix, object.path, text,
                                     kind == MetadataKind::provenance, attribute.is_optional});
    };
    if (attribute.text) add_text("", *attribute.text);
    for (Variable& variable : attribute.values) {
      if ((kind == MetadataKind::provenance || attribute.name == "DIMENSION_LIST") &&
          variable.error.empty() && variable.dtype != DType::f128) {
        add_text(variable.name, all_text(variable));
        continue;
      }
      variable.name.insert(0, name);
      variable.owner = object.path;
      variable.is_attribute = true;
      // Integers are dates, sizes and switches.
      if (variable.role == Role::data &&
          (locates || kind == MetadataKind::definition || is_integer(variable.dtype)))
        variable.role = Role::definition;
      dataset_.variables.push_back(std::move(variable));
    }
  }

  void note_unwritten(std::string_view what, const std::vector<std::string>& paths) {
    if (paths.empty()) return;
    dataset_.notes.push_back(fmt::format("{}: {}", what, list_text(paths, 5)));
  }

  std::unordered_set<std::string> coordinates_;
  std::unordered_set<std::string> projections_;
  std::unordered_set<std::string> formula_terms_;
  double allowance_;
  std::vector<std::string> never_written_;
  std::vector<std::string> partly_written_;
  Dataset dataset_;
};

}  // namespace

bool is_bookkeeping(std::string_view name) {
  return is_one_of(name, {"DIMENSION_LIST", "REFERENCE_LIST", "_Netcdf4Dimid",
                          "_Netcdf4Coordinates", "_NCProperties", "_nc3_strict"});
}

bool is_dimension_scale(const Object& object) {
  return object.text_of("CLASS") == "DIMENSION_SCALE";
}

Dataset assemble(std::string format, std::vector<Object> objects, std::uint64_t file_size) {
  Assembler assembler(std::move(format), objects, file_size);
  for (Object& object : objects) assembler.add(object);
  return assembler.finish();
}

}  // namespace repdiff::hdf5
