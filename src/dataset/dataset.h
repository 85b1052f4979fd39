// What a reader makes of a file, and what the engine compares: named arrays and their metadata.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "array/lazy_array.h"
#include "model/left_out.h"
#include "model/role.h"

namespace repdiff {

class InputFile;
struct FieldDescription;
struct Sketch;

// A named fact about a variable or a file. Two are equal if their texts are, and their numbers lie
// closer than the coarser resolution (or are the same).
struct Property {
  std::string name;
  std::string text;
  std::vector<double> numbers{};
  double resolution = 0;
};
using Properties = std::vector<Property>;

// For a variable whose name may say more than what it is, as "step0/piece1/cell/p" does. Options
// and rules also know it by its own name.
struct Origin {
  // "step0/piece1/", "cell" and "p". Each may be empty.
  std::string piece{};
  std::string association{};
  std::string name{};
  // The files that lead to it from a list or an index, relative to the folder of that.
  std::vector<std::string> files{};

  std::string associated_name() const {
    return association.empty() ? name : association + "/" + name;
  }
};

// An attribute that is listed only where the files differ in it, or the user names it.
struct TextAttribute {
  // As a variable's: "t@history" and "t".
  std::string name;
  std::string owner;
  std::string text;
  // If so, a difference earns only a note.
  bool is_provenance = false;
  // If so, its absence from one file earns only a note.
  bool is_optional = false;
  // Its owner's.
  Origin origin{};
};

// How a variable came by its type.
enum class Typing : std::uint8_t {
  stated,   // by its file, or by the user for this very array
  assumed,  // from a --dtype for all
  header,   // likewise, but it is a short record beside long ones
};

struct Variable : LazyArray {
  // Unique in its dataset.
  std::string name;
  // For an attribute or a compound's member, the name of what it belongs to: selecting that selects
  // this too.
  std::string owner;
  bool is_attribute = false;
  // If set, the variable cannot be read, this says why, and only the names and key count.
  std::string error;
  // If set, the variable only names data that is out of reach, such as a link's missing target. It
  // can be listed, but comparing it is an error, and this says why.
  std::string unreachable;
  // Other files than its own that hold its values, by their real paths.
  std::vector<std::string> sources;
  // Other names under which --only finds it: its own before that was made unique, or a heading's.
  std::vector<std::string> aliases;
  Origin origin;
  // Where names do not say everything, variables are matched by key instead, equal keys in order.
  std::string key;
  // Keys of different schemes (GRIB editions) cannot be compared. Those variables are matched by
  // `identity_keys`, which say what the variable is in terms common to all schemes, and also
  // explain why nothing matched. They are slow, so only that and --by ask for them.
  int key_scheme = 0;
  std::function<Properties()> identity_keys;
  // For a field, which is one plane of a quantity: which one (dataset/fields.h). Null for others.
  std::function<std::shared_ptr<const FieldDescription>()> describe_field;

  // If set, it comes from a fingerprint, which has this in place of its values.
  std::shared_ptr<const Sketch> sketch;

  Role role = Role::data;
  Typing typing = Typing::stated;
  // What must match besides the values, such as units or a grid. May be null.
  std::shared_ptr<const Properties> required_attributes;

  // Why its values cannot be had; empty if they can.
  const std::string& read_error() const { return error.empty() ? unreachable : error; }

  // The text of one required attribute; empty if there is none.
  std::string attribute(std::string_view wanted) const {
    for (std::size_t i = 0; required_attributes && i < required_attributes->size(); ++i) {
      if ((*required_attributes)[i].name == wanted) return (*required_attributes)[i].text;
    }
    return {};
  }

  // The same variable with other values, such as a view of its own.
  Variable with(LazyArray values) const {
    Variable changed = *this;
    static_cast<LazyArray&>(changed) = std::move(values);
    return changed;
  }
};

// Gives a line of text and its number, valid until the next call; nothing after the last.
using NextLine = std::function<std::optional<std::pair<std::string_view, std::uint64_t>>()>;

struct Dataset {
  // What messages call it: the path of its file, as the user gave it.
  std::string label;
  // "GRIB", "NetCDF", "HDF5", "raw". Only the readers look at it.
  std::string format;
  std::vector<Variable> variables;
  // Variables with nothing to tell, which are compared only if the other file lists their like.
  std::vector<Variable> implied;
  std::vector<TextAttribute> attributes;
  // The names of all dimensions.
  std::set<std::string> dimensions;
  // Whether reports keep this order, or sort by name.
  bool keep_order = false;
  // How many variables, from the first, are known to be in the order of their computation.
  std::size_t ordered = 0;
  // An unnamed array has no metadata of its own, and pairs with the other side's only variable.
  bool is_unnamed = false;
  bool is_fingerprint = false;
  // Whether nothing but the user's options says where its values lie.
  bool is_headerless = false;
  // For an array that was given no shape: its one variable in any shape of as many values.
  std::function<Variable(const Shape&)> reshape;
  // If set, nothing says what the file holds, so its one variable is its bytes. This says why, and
  // what would help.
  std::string why_untyped;

  // For text: goes through the lines that the user has not left out. Else null.
  std::function<NextLine()> open_lines;
  // For text: whether it has lines that are no part of a table.
  bool has_other_lines = false;
  // For text: whether its table names its columns.
  bool has_header = false;

  // What a person should know about this file, such as data that was never written.
  std::vector<std::string> notes;
  // The lines and bytes that the user had skipped.
  LeftOut left_out;
  // The file that it was read from; null for arrays in memory.
  std::shared_ptr<const InputFile> file;
  // Other files that hold its data, as shards do for their index.
  std::vector<std::shared_ptr<const InputFile>> parts;

  bool is_untyped() const { return !why_untyped.empty(); }
  bool is_textual() const { return !variables.empty() && variables.front().open_text; }
};

using DatasetPtr = std::shared_ptr<const Dataset>;

}  // namespace repdiff
