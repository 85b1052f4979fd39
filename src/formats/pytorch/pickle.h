// A Python pickle as a graph of plain values. A call is recorded, and never made.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/io/flat_cursor.h"
#include "model/error.h"

namespace repdiff::pytorch {

// The file may be sound, but only its bytes can be compared.
class Unsupported : public Error {
 public:
  using Error::Error;
};

struct Object {
  // clang-format off
  enum class Kind : std::uint8_t {
    none, boolean, integer, big_integer, real, string, bytes, global,
    tuple, list, set, dict, call, instance, persistent_id
  };
  // clang-format on

  Kind kind = Kind::none;
  // Of a string, bytes, a big integer in hexadecimal, or a global such as "torch.FloatStorage".
  std::string text{};
  std::int64_t integer = 0;
  double real = 0;
  // What a call or an instance is made by, and from. A persistent id has only arguments.
  const Object* callee = nullptr;
  std::vector<const Object*> arguments{};
  std::vector<const Object*> items{};
  // Keys and values in turn.
  std::vector<const Object*> entries{};
  const Object* state = nullptr;

  bool is(Kind wanted, std::string_view name) const { return kind == wanted && text == name; }
  bool is_sequence() const { return kind == Kind::tuple || kind == Kind::list; }
  bool is_count() const { return kind == Kind::integer && integer >= 0; }
  bool is_empty() const {
    return kind == Kind::none || (kind == Kind::dict && entries.empty() && state == nullptr);
  }
  // The global that is called; empty if there is none, or items were added to its result.
  std::string_view function() const;
  // Null if it has no such key.
  const Object* find(std::string_view key) const;
};

// Serves many small reads of the first `size` bytes from few large ones.
ReadBytes buffered(ReadBytes read, std::uint64_t size);

// Reads pickles of protocols 2 to 5, one after another, and owns their objects.
class Unpickler {
 public:
  Unpickler(ReadBytes read, std::uint64_t size)
      : read_(buffered(std::move(read), size)), size_(size) {}

  // Throws Error or Unsupported.
  const Object& load();
  std::uint64_t position() const { return position_; }
  const std::vector<const Object*>& persistent_ids() const { return persistent_ids_; }

 private:
  std::string take(std::uint64_t count);
  std::uint64_t number(std::size_t size);
  std::string line();
  void push(Object object);
  std::vector<const Object*> pop(std::size_t count);
  std::vector<const Object*> pop_to_mark();
  Object& top();
  void add(Object::Kind kind, const std::vector<const Object*>& more);
  void remember(std::uint64_t index);
  void recall(std::uint64_t index);
  void step(std::uint64_t opcode);

  ReadBytes read_;
  std::uint64_t size_;
  std::uint64_t position_ = 0;
  std::deque<Object> objects_;
  std::uint64_t held_ = 0;  // bytes in objects_
  std::vector<Object*> stack_;
  std::unordered_map<std::uint64_t, Object*> memo_;
  std::vector<std::size_t> marks_;
  std::vector<const Object*> persistent_ids_;
};

}  // namespace repdiff::pytorch
