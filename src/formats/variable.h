// The reader interface: a file is a list of variables, each readable block by block from any
// thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/box.h"
#include "model/encoding.h"
#include "model/left_out.h"
#include "model/role.h"

namespace repdiff {

class InputFile;
struct Site;

// One thread's view of one variable. Any number may be open at once. Failures throw Error.
class Cursor {
 public:
  // Callers take at most this many elements at a time, so that they stay in cache.
  static constexpr std::size_t kMaxBlock = 32768;

  virtual ~Cursor() = default;

  // Starts on a tile, which is any non-empty box inside the variable. Tiles usually, but not
  // always, consist of whole grains; they come in any order, and one may be left unfinished.
  virtual void load(const Box& tile) = 0;

  // The tile's next `count` elements in row-major order, as the variable's Encoding describes them;
  // std::string_view for text. They need no alignment and stay valid until the next call.
  virtual const void* next(std::size_t count) = 0;

  // One of the variable's `stored_pieces`, undecoded and valid until the next call; nothing if only
  // decoding can tell what it holds.
  virtual std::optional<std::span<const std::byte>> stored(std::uint64_t /*piece*/) {
    return std::nullopt;
  }
};

// A named fact about a variable or a file. Two are equal if their texts are, and their numbers lie
// closer than the coarser resolution (or are the same).
struct Property {
  std::string name;
  std::string text;
  std::vector<double> numbers{};
  double resolution = 0;
};
using Properties = std::vector<Property>;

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
};

// How a variable came by its type.
enum class Typing : std::uint8_t {
  stated,   // by its file, or by the user for this very array
  assumed,  // from a --dtype for all
  header,   // likewise, but it is a short record beside long ones
};

struct Variable {
  // Unique in its file.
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

  // Where names do not say everything, variables are matched by key instead, equal keys in order.
  std::string key;
  // Keys of different schemes (GRIB editions) cannot be compared. Those variables are matched by
  // `facets`: all that says what the variable is, in terms common to all schemes. Facets also
  // explain why nothing matched. They are asked for only when keys leave a variable unmatched.
  int key_scheme = 0;
  std::function<Properties()> facets;
  // For a field, which is one plane of a quantity: which one (formats/planes.h). Null for others.
  std::function<std::shared_ptr<const Site>()> site;

  // The type that the values are reported and judged as. With a step it is f64. It is
  // `encoding.type` unless the elements are packed or were widened on the way.
  DType dtype = DType::f64;
  // The distance between neighbouring packed values; 0 if there is none.
  double step = 0;
  Role role = Role::data;
  Typing typing = Typing::stated;

  Shape shape;
  // One per axis, or none.
  std::vector<std::string> dimensions;
  // What must match besides the values, such as units or a grid. May be null.
  std::shared_ptr<const Properties> meaning;

  Encoding encoding;
  // The smallest box that can be decoded on its own, tiled from the origin. Empty if any box can.
  Shape grain;
  // Roughly the nanoseconds that it takes to decode one element of a grain.
  double decode_cost = 0;
  // Its one grain is a stream, which takes no memory if read in order. Other tiles work too, but
  // then it is unpacked first.
  bool is_stream = false;
  // Variables that share grains are best read in this order.
  std::uint64_t turn = 0;

  // Two variables of one shape, encoding and storage key hold the same values if their stored
  // pieces are equal, so that nothing needs decoding. Empty where decoding is as cheap as reading.
  std::string storage_key;
  std::uint64_t stored_pieces = 0;

  // Thread-safe and cheap. Keeps alive whatever it reads from.
  std::function<std::unique_ptr<Cursor>()> open;

  // For a variable of a text file, its elements as they were printed, as text. Null for others.
  std::function<std::unique_ptr<Cursor>()> open_printed;
  // Where a person finds the value at a position, such as "line 17". May be null.
  std::function<std::string(std::uint64_t)> locate;

  // The text of one property of its meaning; empty if there is none.
  std::string meaning_of(std::string_view property) const {
    for (std::size_t i = 0; meaning && i < meaning->size(); ++i) {
      if ((*meaning)[i].name == property) return (*meaning)[i].text;
    }
    return {};
  }
};

struct Contents {
  // "GRIB", "NetCDF", "HDF5", "raw".
  std::string format;
  std::vector<Variable> variables;
  // Variables with nothing to tell, which are compared only if the other file lists their like.
  std::vector<Variable> implied;
  // Whether reports keep this order, or sort by name.
  bool keep_order = false;
  // For text: whether it has lines that are no part of a table.
  bool has_other_lines = false;
  // For text: whether its table names its columns.
  bool has_header = false;
  // A bare array has no name or metadata of its own, and pairs with the other file's only variable.
  bool bare = false;
  std::vector<TextAttribute> attributes;
  // The names of all dimensions.
  std::set<std::string> dimensions;
  // What a person should know about this file, such as data that was never written.
  std::vector<std::string> notes;
  // The lines and bytes that the user had skipped.
  LeftOut left_out;
  // Other files that hold its data, as shards do for their index.
  std::vector<std::shared_ptr<const InputFile>> parts;
};

}  // namespace repdiff
