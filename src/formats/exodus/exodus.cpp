#include "formats/exodus/exodus.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "array/take.h"
#include "array/transpose.h"
#include "array/views.h"
#include "formats/exodus/numbering.h"
#include "formats/exodus/schema.h"
#include "formats/io/memory_variable.h"
#include "model/text.h"

namespace repdiff {
namespace exodus {
namespace {

// These are held in memory.
constexpr std::uint64_t kMaxSlots = 1 << 20;
constexpr std::uint64_t kMaxTruthTable = 1 << 24;

constexpr std::uint64_t kMaxElements = std::uint64_t{1} << 60;

// How a dimension that no variable has is named, as an attribute.
constexpr std::string_view kUnusedDimension = "@dimension ";

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

// "connect" and 12 for connect12. Slots count from 1, so 0 stands for none.
std::pair<std::string_view, std::uint64_t> stem_and_slot(std::string_view name) {
  const std::size_t at = name.find_last_not_of("0123456789") + 1;
  std::uint64_t slot = 0;
  if (!name.substr(at).starts_with('0'))
    std::from_chars(name.data() + at, name.data() + name.size(), slot);
  return {name.substr(0, at), slot};
}

bool holds_names(const Variable& table) {
  return table.error.empty() && table.dtype == DType::text && table.shape.size() == 1 &&
         table.shape[0] <= kMaxSlots;
}

// The library ends a name at its first NUL, and may leave anything in the room after that.
std::vector<std::string> names_in(const Variable& table) {
  if (!holds_names(table)) throw Error(table.name + " is not a list of at most 2^20 names");
  std::vector<std::string> names(table.shape[0]);
  if (names.empty()) return names;
  const std::unique_ptr<Cursor> cursor = table.open();
  cursor->load(Box::whole(table.shape));
  for (std::string& name : names) {
    std::string_view text = *static_cast<const std::string_view*>(cursor->next(1));
    text = text.substr(0, text.find('\0'));
    name = text.substr(0, text.find_last_not_of(' ') + 1);
  }
  return names;
}

// What lies at one index of an axis.
Variable plane_of(const Variable& whole, std::size_t axis, std::uint64_t index) {
  Box box = Box::whole(whole.shape);
  box.start[axis] = index;
  box.count[axis] = 1;
  const auto without_axis = [axis](auto axes) {
    axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(axis));
    return axes;
  };
  Variable plane = whole.with(
      with_unit_axes(section_of(whole, box, 0, box.count.size()), without_axis(whole.shape)));
  plane.dimensions = without_axis(whole.dimensions);
  return plane;
}

// The blocks or sets of one kind, by slot.
struct Members {
  const Entity* entity;
  // Each one's ID, or its slot if the IDs are missing or repeated.
  std::vector<std::string> numbers{};
  std::vector<std::string> labels{};
  // The slots in the order of their IDs.
  std::vector<std::uint64_t> order{};
};

class Translator {
 public:
  explicit Translator(Dataset netcdf) : dataset_(std::move(netcdf)) {
    for (Variable& variable : dataset_.variables) {
      if (!variable.is_attribute) untouched_[variable.name] = &variable;
      for (std::size_t axis = 0; axis < variable.dimensions.size(); ++axis)
        lengths_[variable.dimensions[axis]] = variable.shape[axis];
    }
    for (const TextAttribute& attribute : dataset_.attributes) {
      if (attribute.name.starts_with(kUnusedDimension))
        lengths_.emplace(attribute.name.substr(kUnusedDimension.size()),
                         stem_and_slot(attribute.text).second);
    }
  }

  Dataset translate() && {
    for (const Entity& entity : kEntities) members_.push_back(members_of(entity));
    name_coordinates();
    name_fields("glo", "global");
    name_fields("nod", "");
    nodes_ = std::make_shared<Numbering>(find("node_num_map"), std::vector<Numbering::Run>());
    divide_among_blocks(members_.front());
    for (const Members& members : members_) {
      name_fields(members);
      name_mesh(members);
    }
    keep_the_rest();
    return finish();
  }

 private:
  const Variable* find(const std::string& name) const {
    const auto found = untouched_.find(name);
    return found == untouched_.end() ? nullptr : found->second;
  }

  // Takes it off the list of what is still to be accounted for.
  const Variable* claim(const std::string& name) {
    const Variable* variable = find(name);
    untouched_.erase(name);
    return variable;
  }

  std::uint64_t length_of(const std::string& dimension) const {
    const auto found = lengths_.find(dimension);
    return found == lengths_.end() ? 0 : found->second;
  }

  // Calls it "name/place". Its name in the file is only an alias, or else `--exclude 'v*'` would
  // leave out every field.
  Variable& add(Variable variable, const std::string& name, const std::string& place = "") {
    const std::string full_name = place.empty() ? name : name + "/" + place;
    if (full_name != variable.name)
      variable.aliases.push_back(std::exchange(variable.name, full_name));
    if (!place.empty()) variable.owner = name;
    return named_.emplace_back(std::move(variable));
  }

  // For a whole array, whose attributes follow it.
  Variable& rename(const Variable& variable, const std::string& name, const std::string& place) {
    Variable& renamed = add(variable, name, place);
    new_names_[variable.name] = renamed.name;
    return renamed;
  }

  // For a table that is replaced by the names that it gives.
  const Variable* claim_table(const std::string& name) {
    const Variable* table = claim(name);
    if (table != nullptr && table->required_attributes)
      throw Error(fmt::format("{} has {}", name, table->required_attributes->at(0).name));
    return table;
  }

  // For what a table says beyond the names that were taken from it.
  void require(const std::string& table, std::vector<std::string> facts) {
    if (facts.empty()) return;
    std::ranges::sort(facts);
    dataset_.attributes.push_back({table, "", fmt::format("{}", fmt::join(facts, ", "))});
  }

  Members members_of(const Entity& entity) const {
    const std::uint64_t count = length_of(std::string(entity.count));
    if (count > kMaxSlots) throw Error(fmt::format("{} is more than 2^20", entity.count));
    Members members{&entity};
    members.order.resize(count);
    std::iota(members.order.begin(), members.order.end(), 0);
    const Variable* table = find(fmt::format("{}_prop1", entity.table));
    std::vector<std::int64_t> ids;
    if (table != nullptr && holds_ids(*table) && table->shape == Shape{count})
      ids = all_ids(*table);
    const bool has_ids = std::unordered_set(ids.begin(), ids.end()).size() == count;
    if (has_ids) std::ranges::sort(members.order, {}, [&](std::uint64_t i) { return ids[i]; });
    for (std::uint64_t i = 0; i < count; ++i) {
      members.numbers.push_back(has_ids ? std::to_string(ids[i]) : std::to_string(i + 1));
      members.labels.push_back(
          fmt::format("{}_{}{}", entity.noun, has_ids ? "" : "slot_", members.numbers[i]));
    }
    return members;
  }

  void name_coordinates() {
    const Variable* all = find("coord");
    const bool is_joint = all != nullptr && all->error.empty() &&
                          all->dimensions == std::vector<std::string>{"num_dim", "num_nodes"} &&
                          all->shape[0] > 0 && all->shape[0] <= 3;
    for (std::uint64_t axis = 0; axis < 3; ++axis) {
      const std::string name = std::string("coord") + "xyz"[axis];
      if (const Variable* own = claim(name)) add(*own, name).role = Role::coordinate;
      if (is_joint && axis < all->shape[0])
        add(plane_of(*all, 0, axis), name).role = Role::coordinate;
    }
    if (is_joint) claim("coord");
  }

  // The names of one kind of field, by slot. One that is missing or repeated includes its slot.
  std::vector<std::string> claim_field_names(std::string_view kind) {
    const Variable* table = claim_table(fmt::format("name_{}_var", kind));
    if (table == nullptr) return {};
    field_stems_.push_back(fmt::format("vals_{}_var", kind));
    field_dimensions_.insert(table->dimensions.begin(), table->dimensions.end());
    std::vector<std::string> names = names_in(*table);
    std::unordered_map<std::string, int> uses;
    for (const std::string& name : names) ++uses[name];
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty()) {
        names[i] = fmt::format("vals_{}_var{}", kind, i + 1);
      } else if (uses[names[i]] > 1) {
        names[i] += fmt::format("/slot_{}", i + 1);
      }
    }
    return names;
  }

  // meshio gives each nodal field dimensions of its own, which are named for its slot.
  void share_dimensions(Variable& field) const {
    for (std::size_t axis = 1; axis < field.dimensions.size(); ++axis) {
      if (!field.dimensions[axis].starts_with("dim_nod_var")) continue;
      const bool is_nodes = axis == 1 && field.shape[axis] == length_of("num_nodes");
      field.dimensions[axis] = is_nodes ? "num_nodes" : fmt::format("axis{}", axis);
    }
  }

  // Global and nodal fields, which have an array each or share one.
  void name_fields(std::string_view kind, const std::string& place) {
    const std::string stem = fmt::format("vals_{}_var", kind);
    const std::vector<std::string> names = claim_field_names(kind);
    if (names.empty()) return;
    const Variable* all = claim(stem);
    if (all != nullptr &&
        (!all->error.empty() || all->dimensions.size() < 2 || all->shape[1] != names.size()))
      throw Error(stem + " does not have a column for each name");
    std::vector<std::string> without_values;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string slot = stem + std::to_string(i + 1);
      if (all != nullptr) {
        add(plane_of(*all, 1, i), names[i], place).aliases.push_back(slot);
      } else if (const Variable* own = claim(slot)) {
        share_dimensions(rename(*own, names[i], place));
      } else {
        without_values.push_back(names[i]);
      }
    }
    require(stem + " without values", std::move(without_values));
  }

  // Fields on blocks and sets. The truth table says which of these arrays exist.
  void name_fields(const Members& members) {
    const Entity& entity = *members.entity;
    const std::vector<std::string> names = claim_field_names(entity.field);
    if (names.empty()) return;
    const Shape shape = {members.labels.size(), names.size()};
    const std::string table_name = fmt::format("{}_var_tab", entity.field);
    const Variable* table = claim_table(table_name);
    if (element_count(shape) > kMaxTruthTable) throw Error(table_name + " is larger than 2^24");
    if (table != nullptr && (!holds_ids(*table) || table->shape != shape))
      throw Error(table_name + " does not fit the names and IDs");
    const auto truth = table != nullptr ? all_ids(*table) : std::vector<std::int64_t>();
    std::vector<std::string> without_values;
    std::vector<std::string> untrue;
    for (std::size_t field = 0; field < names.size(); ++field) {
      const std::size_t before = named_.size();
      for (std::size_t member = 0; member < shape[0]; ++member) {
        const std::string& label = members.labels[member];
        const Variable* own = claim(
            fmt::format("vals_{}_var{}{}{}", entity.field, field + 1, entity.suffix, member + 1));
        if (own != nullptr) rename(*own, names[field], label);
        const std::size_t cell = member * names.size() + field;
        if (table != nullptr && truth[cell] != (own != nullptr ? 1 : 0))
          untrue.push_back(fmt::format("{} for {}/{}", truth[cell], names[field], label));
      }
      if (named_.size() == before) without_values.push_back(names[field]);
    }
    require(fmt::format("vals_{}_var without values", entity.field), std::move(without_values));
    require(table_name, std::move(untrue));
  }

  // Elements are numbered through all blocks in the file's order. So each block gets its part of
  // the maps, and elements without IDs are numbered as if the blocks were in the order of theirs.
  void divide_among_blocks(const Members& blocks) {
    std::vector<Numbering::Run> runs(blocks.order.size());
    std::uint64_t total = 0;
    for (const std::uint64_t i : blocks.order) {
      const std::uint64_t count = length_of(fmt::format("num_el_in_blk{}", i + 1));
      if (count > kMaxElements - total) throw Error("it has more than 2^60 elements");
      if (count == 0 && find(fmt::format("connect{}", i + 1)) != nullptr)
        throw Error(fmt::format("num_el_in_blk{} is missing", i + 1));
      runs[i] = {total + 1, count};
      total += count;
    }
    elements_ = std::make_shared<Numbering>(
        find("elem_num_map"),
        std::ranges::is_sorted(blocks.order) ? std::vector<Numbering::Run>() : runs);
    for (const Variable& map : dataset_.variables) {
      if (!is_among(stem_and_slot(map.name).first, "elem_num_map elem_map") || !holds_ids(map) ||
          map.shape != Shape{total} || total == 0 || claim(map.name) == nullptr)
        continue;
      for (std::uint64_t i = 0, start = 0; i < runs.size(); start += runs[i++].count) {
        if (runs[i].count == 0) continue;
        Variable& part = add(map.with(section_of(map, {{start}, {runs[i].count}}, 0, 1)), map.name,
                             blocks.labels[i]);
        part.dimensions = {fmt::format("num_el_in_blk{}", i + 1)};
        part.role = Role::definition;
      }
    }
  }

  // Connectivity, attributes and the members of sets.
  void name_mesh(const Members& members) {
    for (const std::string_view stem : split(members.entity->stems, ' ')) {
      for (std::size_t i = 0; i < members.labels.size(); ++i) {
        const std::string slot = fmt::format("{}{}", stem, i + 1);
        if (lengths_.contains(slot))
          new_dimensions_[slot] = fmt::format("{}{}", stem, members.numbers[i]);
        const Variable* own = claim(slot);
        if (own == nullptr) continue;
        Variable& array = rename(as_mesh(*own), std::string(stem), members.labels[i]);
        if (is_among(stem, kNodeReferences)) array = Numbering::as_ids(nodes_, array);
        if (is_among(stem, kElementReferences)) array = Numbering::as_ids(elements_, array);
      }
    }
  }

  // No limit on values applies to its integers and names.
  static Variable as_mesh(Variable array) {
    if (holds_names(array))
      array = array.with(texts_in_memory(array.name, array.shape, names_in(array)));
    if (!is_float(array.dtype)) array.role = Role::definition;
    return array;
  }

  // The kind of block or set of which this lists the IDs, properties, states or names; or null.
  const Members* listed_by(const Variable& table) const {
    for (const Members& members : members_) {
      const Entity& entity = *members.entity;
      if (table.error.empty() && table.shape == Shape{members.order.size()} &&
          is_among(stem_and_slot(table.name).first,
                   fmt::format("{0}_prop {0}_status {0}_names", entity.table)))
        return &members;
    }
    return nullptr;
  }

  // Whether an array that is not understood may refer to blocks, sets or elements by position.
  bool may_depend_on_order(const Variable& array) const {
    const auto [stem, slot] = stem_and_slot(array.name);
    if (listed_by(array) != nullptr || is_among(stem, kMaps)) return false;
    return slot > 0 || is_integer(array.dtype) ||
           std::ranges::any_of(array.dimensions, [](const std::string& dimension) {
             return dimension == "num_elem" ||
                    std::ranges::count(kEntities, dimension, &Entity::count) > 0;
           });
  }

  // The tables of fields are gone, so nothing that depends on their order may be left.
  void check_no_field(const Variable& array) const {
    const auto is_stem = [&](const std::string& stem) { return array.name.starts_with(stem); };
    const auto counts_fields = [&](const std::string& name) {
      return field_dimensions_.contains(name);
    };
    if (std::ranges::any_of(field_stems_, is_stem) ||
        std::ranges::any_of(array.dimensions, counts_fields))
      throw Error(array.name + " is no field that its tables name");
  }

  // The tables of blocks and sets are put in the order of the IDs, unless the order may matter.
  void keep_the_rest() {
    const bool order_matters = std::ranges::any_of(
        untouched_, [&](const auto& entry) { return may_depend_on_order(*entry.second); });
    for (const auto& [name, array] : untouched_) {
      check_no_field(*array);
      const Members* members = listed_by(*array);
      const bool is_mesh =
          members != nullptr || name == "coor_names" || is_among(stem_and_slot(name).first, kMaps);
      Variable& kept = add(is_mesh ? as_mesh(*array) : *array, name);
      if (members == nullptr || order_matters || members->entity->order_matters) continue;
      kept = kept.with(take(kept, 0, std::make_shared<std::vector<std::uint64_t>>(members->order)));
    }
  }

  template <class Attribute>
  void follow_owner(Attribute& attribute) const {
    const auto found = new_names_.find(attribute.owner);
    if (found == new_names_.end()) return;
    attribute.name.replace(0, attribute.owner.size(), found->second);
    attribute.owner = found->second;
  }

  std::string new_dimension(const std::string& name) const {
    const auto found = new_dimensions_.find(name);
    return found == new_dimensions_.end() ? name : found->second;
  }

  Dataset finish() {
    for (Variable& variable : dataset_.variables) {
      if (variable.is_attribute) follow_owner(named_.emplace_back(std::move(variable)));
    }
    dataset_.variables = std::move(named_);
    std::erase_if(dataset_.attributes, [](const TextAttribute& attribute) {
      return attribute.name.starts_with(kUnusedDimension) &&
             is_among(attribute.name.substr(kUnusedDimension.size()), kStringLengths);
    });
    std::unordered_set<std::string_view> names;
    const auto check_unique = [&](const std::string& name) {
      if (!names.insert(name).second) throw Error("two arrays would be called " + name);
    };
    dataset_.dimensions.clear();
    for (Variable& variable : dataset_.variables) {
      check_unique(variable.name);
      for (std::string& dimension : variable.dimensions)
        dataset_.dimensions.insert(dimension = new_dimension(dimension));
    }
    for (TextAttribute& attribute : dataset_.attributes) {
      follow_owner(attribute);
      if (attribute.name.starts_with(kUnusedDimension)) {
        attribute.name = std::string(kUnusedDimension) +
                         new_dimension(attribute.name.substr(kUnusedDimension.size()));
      }
      check_unique(attribute.name);
    }
    return std::move(dataset_);
  }

  Dataset dataset_;
  std::map<std::string, const Variable*> untouched_;
  std::unordered_map<std::string, std::uint64_t> lengths_;
  std::vector<Members> members_;
  std::shared_ptr<Numbering> nodes_;
  std::shared_ptr<Numbering> elements_;
  // Of the kinds of field whose names were taken.
  std::vector<std::string> field_stems_;
  std::set<std::string> field_dimensions_;

  std::vector<Variable> named_;
  std::unordered_map<std::string, std::string> new_names_;
  std::unordered_map<std::string, std::string> new_dimensions_;
};

bool is_exodus(const Dataset& netcdf) {
  const std::set<std::string>& dimensions = netcdf.dimensions;
  return (dimensions.contains("num_nodes") && dimensions.contains("num_el_blk")) ||
         (dimensions.contains("time_step") &&
          std::ranges::count(netcdf.variables, "time_whole", &Variable::name) > 0);
}

}  // namespace
}  // namespace exodus

Dataset with_exodus_names(Dataset netcdf) {
  if (!exodus::is_exodus(netcdf)) return netcdf;
  try {
    return exodus::Translator(netcdf).translate();
  } catch (const Error& error) {
    netcdf.notes.push_back(
        fmt::format("it is read as plain NetCDF, not as Exodus, since {}", error.what()));
    return netcdf;
  }
}

}  // namespace repdiff
