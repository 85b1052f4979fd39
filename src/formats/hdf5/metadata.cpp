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
#include "model/text.h"

namespace repdiff::hdf5 {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// The name under which a text attribute must match, if it must.
std::optional<std::string> meaning_name(const Object& object, const std::string& name) {
  if (lower_case(name) == "units") return object.attribute("units") == nullptr ? "units" : name;
  // A scale or an offset in text is not applied, so it has to be the same.
  if (is_one_of(name,
                {"calendar", "calendar_type", "positive", "standard_name", "cell_methods",
                 "flag_meanings", "grid_mapping_name", "stagger", "scale_factor", "add_offset"})) {
    return name;
  }
  return std::nullopt;
}

// Masks and packing are not here: the NetCDF reader removes those that it applies.
bool is_dropped(const Object& object, std::string_view name) {
  if (is_bookkeeping(name)) return true;
  if (is_dimension_scale(object) && is_one_of(name, {"CLASS", "NAME"})) return true;
  return !object.variables.empty() &&
         (is_one_of(name, {"valid_range", "valid_min", "valid_max", "actual_range", "_ChunkSizes",
                           "least_significant_digit"}) ||
          name.starts_with("_Quantize"));
}

// The paths that `coordinates` and `bounds` attributes name. As in the CF conventions, a name is
// looked for in the group of the attribute's owner and then in the groups above.
std::unordered_set<std::string> named_coordinates(const std::vector<Object>& objects) {
  std::unordered_set<std::string_view> paths;
  std::unordered_set<std::string> named;
  for (const Object& object : objects) {
    for (const std::string_view attribute : {"coordinates", "bounds", "climatology"}) {
      if (object.text_of(attribute).empty()) continue;
      if (paths.empty()) {
        for (const Object& other : objects) paths.insert(other.path);
      }
      std::istringstream names{std::string(object.text_of(attribute))};
      for (std::string name; names >> name;) {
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

bool is_time(const Properties& meaning) {
  return std::any_of(meaning.begin(), meaning.end(), [](const Property& property) {
    return property.name == "units" &&
           lower_case(property.text).find(" since") != std::string::npos;
  });
}

bool is_flags(const Object& object) {
  return std::any_of(
      object.attributes.begin(), object.attributes.end(), [](const Attribute& attribute) {
        return is_one_of(attribute.name, {"flag_values", "flag_masks", "flag_meanings"});
      });
}

// CESM records in these variables when each step was written.
bool is_time_stamp(const Variable& variable) {
  return variable.error.empty() && variable.dtype == DType::text &&
         is_one_of(last_component(variable.name), {"date_written", "time_written"}) &&
         element_count(variable.shape) <= kMiB;
}

std::string all_text(const Variable& variable) {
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
template <class Named>
void make_names_unique(std::vector<Named>& items) {
  std::unordered_set<std::string_view> taken(items.size());
  for (Named& item : items) {
    const std::size_t length = item.name.size();
    for (int n = 2; !taken.insert(item.name).second; ++n) {
      item.name = fmt::format("{} ({})", item.name.substr(0, length), n);
    }
  }
}

class Assembler {
 public:
  Assembler(const std::vector<Object>& objects, std::uint64_t file_size)
      : coordinates_(named_coordinates(objects)), allowance_(unwritten_allowance(file_size)) {
    contents_.variables.reserve(objects.size());
  }

  void add(Object& object) {
    if (!object.note.empty()) contents_.notes.push_back(object.note);
    Properties meaning = meaning_of(object);
    const Role role = role_of(object, meaning);
    account_for_unwritten(object, meaning);
    for (Variable& variable : object.variables) {
      if (variable.role == Role::data) variable.role = role;
      if (!meaning.empty()) {
        auto all = std::make_shared<Properties>(meaning);
        if (variable.meaning)
          all->insert(all->end(), variable.meaning->begin(), variable.meaning->end());
        variable.meaning = std::move(all);
      }
      add_variable(std::move(variable), object.holds_characters);
    }
    for (Attribute& attribute : object.attributes) {
      if (!is_dropped(object, attribute.name)) add_attribute(object, attribute);
    }
  }

  Contents finish(std::string format) {
    note_unwritten("never written", never_written_);
    note_unwritten("only partly written", partly_written_);
    make_names_unique(contents_.variables);
    make_names_unique(contents_.provenance);
    contents_.format = std::move(format);
    return std::move(contents_);
  }

 private:
  static Properties meaning_of(const Object& object) {
    Properties meaning;
    for (const Attribute& attribute : object.attributes) {
      if (!attribute.text) continue;
      if (const auto name = meaning_name(object, attribute.name))
        meaning.push_back({*name, *attribute.text});
    }
    std::stable_sort(meaning.begin(), meaning.end(),
                     [](const Property& a, const Property& b) { return a.name < b.name; });
    make_names_unique(meaning);
    return meaning;
  }

  Role role_of(const Object& object, const Properties& meaning) const {
    if (object.variables.empty()) return Role::data;
    const std::vector<std::string>& dimensions = object.variables[0].dimensions;
    const bool names_its_dimension =
        dimensions.size() == 1 && dimensions[0] == last_component(object.path);
    if (names_its_dimension || is_dimension_scale(object) || is_time(meaning) ||
        coordinates_.contains(object.path)) {
      return Role::coordinate;
    }
    return is_flags(object) ? Role::category : Role::data;
  }

  void account_for_unwritten(Object& object, Properties& meaning) {
    const Unwritten& unwritten = object.unwritten;
    if (unwritten.bytes > allowance_) {
      object.variables = {unreadable(
          object.path, fmt::format("its shape is {}, but so little of that was written that it is "
                                   "past the limit of 64 GiB of unwritten data in a file",
                                   shape_text(object.variables.at(0).shape)))};
      return;
    }
    allowance_ -= unwritten.bytes;
    if (unwritten.extent == Unwritten::Extent::none) return;
    const bool all = unwritten.extent == Unwritten::Extent::all;
    (all ? never_written_ : partly_written_).push_back(object.path);
    // The zeros that are read in its place must not match zeros that were written.
    if (unwritten.undefined)
      meaning.push_back({"unwritten data without a fill value", all ? "all" : unwritten.part});
  }

  void add_variable(Variable variable, bool holds_characters) {
    try {
      if (holds_characters && variable.error.empty()) join_characters(variable);
      if (is_time_stamp(variable)) {
        contents_.provenance.push_back({variable.name, all_text(variable)});
        return;
      }
    } catch (const Error& error) {
      variable.error = error.what();
    }
    contents_.variables.push_back(std::move(variable));
  }

  void add_attribute(const Object& object, Attribute& attribute) {
    std::string name = attribute.name;
    if (attribute.text) {
      const std::optional<std::string> meaning = meaning_name(object, name);
      if (!meaning) {
        contents_.provenance.push_back({object.path + "@" + name, *attribute.text});
      } else if (object.variables.empty()) {
        name = *meaning;
        attribute.values = {texts_in_memory("", {}, {*attribute.text})};
      }
    }
    for (Variable& variable : attribute.values) {
      variable.name = fmt::format("{}@{}{}", object.path, name, variable.name);
      variable.owner = object.path;
      variable.is_attribute = true;
      contents_.variables.push_back(std::move(variable));
    }
  }

  void note_unwritten(std::string_view what, const std::vector<std::string>& paths) {
    if (paths.empty()) return;
    const std::span<const std::string> shown =
        std::span(paths).first(std::min<std::size_t>(paths.size(), 5));
    const std::size_t more = paths.size() - shown.size();
    contents_.notes.push_back(fmt::format("{}: {}{}", what, fmt::join(shown, ", "),
                                          more > 0 ? fmt::format(" and {} more", more) : ""));
  }

  std::unordered_set<std::string> coordinates_;
  double allowance_;
  std::vector<std::string> never_written_;
  std::vector<std::string> partly_written_;
  Contents contents_;
};

}  // namespace

bool is_bookkeeping(std::string_view name) {
  return is_one_of(name, {"DIMENSION_LIST", "REFERENCE_LIST", "_Netcdf4Dimid",
                          "_Netcdf4Coordinates", "_NCProperties", "_nc3_strict"});
}

bool is_dimension_scale(const Object& object) {
  return object.text_of("CLASS") == "DIMENSION_SCALE";
}

Contents assemble(std::string format, std::vector<Object> objects, std::uint64_t file_size) {
  Assembler assembler(objects, file_size);
  for (Object& object : objects) assembler.add(object);
  return assembler.finish(std::move(format));
}

}  // namespace repdiff::hdf5
