#include "formats/pytorch/pickle.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace repdiff::pytorch {
namespace {

using enum Object::Kind;
using Objects = std::vector<const Object*>;

constexpr std::uint64_t kMaxPickleBytes = std::uint64_t{256} << 20;
constexpr std::uint64_t kMaxOpcodes = 10'000'000;

[[noreturn]] void damaged(std::string_view what) {
  throw Error(fmt::format("its pickle is damaged: {}", what));
}

// From little-endian two's complement.
Object integer_from(std::string digits) {
  const bool is_negative = !digits.empty() && (digits.back() & 0x80) != 0;
  if (digits.size() <= 8) {
    digits.resize(8, is_negative ? '\xff' : '\0');
    Object small{integer};
    std::memcpy(&small.integer, digits.data(), 8);
    return small;
  }
  Object big{big_integer, "0x"};
  for (std::size_t i = digits.size(); i-- > 0;)
    big.text += fmt::format("{:02x}", static_cast<unsigned char>(digits[i]));
  return big;
}

// Protocol 2 has no bytes, and writes them as the characters up to U+00FF.
Object bytes_from(const std::string& utf8) {
  Object result{bytes};
  for (std::size_t i = 0; i < utf8.size(); ++i) {
    const auto lead = static_cast<unsigned char>(utf8[i]);
    if (lead >= 0x80 && ((lead & 0xfe) != 0xc2 || (utf8[++i] & 0xc0) != 0x80))
      damaged("it holds bytes that are not Latin-1");
    result.text += lead < 0x80 ? utf8[i] : static_cast<char>(lead << 6 | (utf8[i] & 0x3f));
  }
  return result;
}

Object global_named(const std::string& module, const std::string& name) {
  const std::string path = (module == "__builtin__" ? "builtins" : module) + "." + name;
  // NumPy 2 renamed the module.
  return {global, path.starts_with("numpy.core.") ? "numpy._" + path.substr(6) : path};
}

// A call that only spells a plain value becomes that value.
Object made_by(Object::Kind kind, const Object& callee, const Object& packed) {
  if (packed.kind != tuple) damaged("the arguments of a call are no tuple");
  const Objects& given = packed.items;
  const auto is = [&](std::string_view name, std::size_t count) {
    return callee.is(global, name) && given.size() == count;
  };
  if (is("collections.OrderedDict", 0) ||
      (is("collections.defaultdict", 1) && given[0]->kind == global))
    return {dict};
  if (is("builtins.bytes", 0)) return {bytes};
  if (is("_codecs.encode", 2) && given[0]->kind == string && given[1]->is(string, "latin1"))
    return bytes_from(given[0]->text);
  if (is("builtins.set", 1) && given[0]->kind == list)
    return {.kind = set, .items = given[0]->items};
  if (is("torch.Size", 1) && given[0]->kind == tuple)
    return {.kind = tuple, .items = given[0]->items};
  // As Python 2 wrote it.
  const auto is_pair = [](const Object* item) { return item->items.size() == 2; };
  if (is("collections.OrderedDict", 1) && given[0]->kind == list &&
      std::ranges::all_of(given[0]->items, is_pair)) {
    Object ordered{dict};
    for (const Object* pair : given[0]->items)
      ordered.entries.insert(ordered.entries.end(), pair->items.begin(), pair->items.end());
    return ordered;
  }
  return {.kind = kind, .callee = &callee, .arguments = given};
}

}  // namespace

std::string_view Object::function() const {
  const bool is_plain = callee && callee->kind == global && items.empty() && entries.empty();
  return is_plain ? callee->text : std::string_view();
}

const Object* Object::find(std::string_view key) const {
  for (std::size_t i = 0; i < entries.size(); i += 2) {
    if (entries[i]->is(string, key)) return entries[i + 1];
  }
  return nullptr;
}

ReadBytes buffered(ReadBytes read, std::uint64_t size) {
  static constexpr std::uint64_t kWindow = 4096;
  return [read = std::move(read), size, window = std::vector<std::byte>(),
          start = std::uint64_t{0}](std::uint64_t offset, std::span<std::byte> into) mutable {
    if (into.size() >= kWindow) return read(offset, into);
    if (offset < start || offset + into.size() > start + window.size()) {
      start = offset;
      window.resize(std::min(kWindow, size - offset));
      read(start, window);
    }
    std::copy_n(window.data() + (offset - start), into.size(), into.data());
  };
}

std::string Unpickler::take(std::uint64_t count) {
  if (count > size_ - position_) throw Error("truncated or damaged: its pickle breaks off");
  if (position_ + count > kMaxPickleBytes) throw Unsupported("its pickle is larger than 256 MiB");
  std::string taken(count, '\0');
  if (count > 0) read_(position_, std::as_writable_bytes(std::span(taken)));
  position_ += count;
  return taken;
}

std::uint64_t Unpickler::number(std::size_t size) {
  std::uint64_t value = 0;
  std::memcpy(&value, take(size).data(), size);
  return value;
}

std::string Unpickler::line() {
  std::string text;
  while (!text.ends_with('\n')) text += take(1);
  text.pop_back();
  return text;
}

void Unpickler::push(Object object) {
  // Through the memo, a short pickle could have one large value copied over and over.
  held_ += sizeof object + object.text.size() +
           8 * (object.arguments.size() + object.items.size() + object.entries.size());
  if (held_ > 4 * kMaxPickleBytes) throw Unsupported("its objects take more than 1 GiB");
  stack_.push_back(&objects_.emplace_back(std::move(object)));
}

Objects Unpickler::pop(std::size_t count) {
  if (count > stack_.size() - (marks_.empty() ? 0 : marks_.back())) damaged("a value is missing");
  Objects popped(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
  stack_.resize(stack_.size() - count);
  return popped;
}

Objects Unpickler::pop_to_mark() {
  if (marks_.empty()) damaged("a mark is missing");
  Objects popped = pop(stack_.size() - marks_.back());
  marks_.pop_back();
  return popped;
}

Object& Unpickler::top() {
  if (stack_.size() == (marks_.empty() ? 0 : marks_.back())) damaged("a value is missing");
  return *stack_.back();
}

void Unpickler::add(Object::Kind kind, const Objects& more) {
  Object& into = top();
  if ((into.kind != kind && into.callee == nullptr) || (kind == dict && more.size() % 2 != 0))
    damaged("items do not fit their container");
  Objects& held = kind == dict ? into.entries : into.items;
  held.insert(held.end(), more.begin(), more.end());
}

void Unpickler::remember(std::uint64_t index) { memo_[index] = &top(); }

void Unpickler::recall(std::uint64_t index) {
  const auto found = memo_.find(index);
  if (found == memo_.end()) damaged("it refers to a value that it does not hold");
  stack_.push_back(found->second);
}

void Unpickler::step(std::uint64_t opcode) {
  const auto push_integer = [&](Object::Kind kind, std::uint64_t value) {
    push({.kind = kind, .integer = static_cast<std::int64_t>(value)});
  };
  // The names are those of Python's pickletools.
  // clang-format off
  switch (opcode) {
    case 0x80: number(1); return;                                     // PROTO
    case 0x95: number(8); return;                                     // FRAME
    case '(': return marks_.push_back(stack_.size());                 // MARK
    case 'q': return remember(number(1));                             // BINPUT
    case 'r': return remember(number(4));                             // LONG_BINPUT
    case 0x94: return remember(memo_.size());                         // MEMOIZE
    case 'h': return recall(number(1));                               // BINGET
    case 'j': return recall(number(4));                               // LONG_BINGET
    case 'N': return push({none});                                    // NONE
    case 0x88: return push_integer(boolean, 1);                       // NEWTRUE
    case 0x89: return push_integer(boolean, 0);                       // NEWFALSE
    case 'K': return push_integer(integer, number(1));                // BININT1
    case 'M': return push_integer(integer, number(2));                // BININT2
    case 'J': return push(integer_from(take(4)));                     // BININT
    case 0x8a: return push(integer_from(take(number(1))));            // LONG1
    case 'U': case 0x8c: return push({string, take(number(1))});      // SHORT_BINSTRING, -UNICODE
    case 'T': case 'X': return push({string, take(number(4))});       // BINSTRING, BINUNICODE
    case 'C': return push({bytes, take(number(1))});                  // SHORT_BINBYTES
    case 'B': return push({bytes, take(number(4))});                  // BINBYTES
    case 0x96: return push({bytes, take(number(8))});                 // BYTEARRAY8
    case ')': return push({tuple});                                   // EMPTY_TUPLE
    case ']': return push({list});                                    // EMPTY_LIST
    case '}': return push({dict});                                    // EMPTY_DICT
    case 0x8f: return push({set});                                    // EMPTY_SET
    case 't': return push({.kind = tuple, .items = pop_to_mark()});   // TUPLE
    case 0x91: return push({.kind = set, .items = pop_to_mark()});    // FROZENSET
    case 'a': return add(list, pop(1));                               // APPEND
    case 'e': return add(list, pop_to_mark());                        // APPENDS
    case 's': return add(dict, pop(2));                               // SETITEM
    case 'u': return add(dict, pop_to_mark());                        // SETITEMS
    case 0x90: return add(set, pop_to_mark());                        // ADDITEMS
    // clang-format on
    case 0x85:  // TUPLE1 to TUPLE3
    case 0x86:
    case 0x87:
      return push({.kind = tuple, .items = pop(opcode - 0x84)});
    case 'G':  // BINFLOAT
      return push({.kind = real, .real = std::bit_cast<double>(__builtin_bswap64(number(8)))});
    case 'c': {  // GLOBAL
      const std::string module = line();
      return push(global_named(module, line()));
    }
    case 0x93: {  // STACK_GLOBAL
      const Objects names = pop(2);
      if (names[0]->kind != string || names[1]->kind != string) damaged("a name is no string");
      return push(global_named(names[0]->text, names[1]->text));
    }
    case 'R':     // REDUCE
    case 0x81: {  // NEWOBJ
      const Objects parts = pop(2);
      return push(made_by(opcode == 'R' ? call : instance, *parts[0], *parts[1]));
    }
    case 'b': {  // BUILD
      const Object* state = pop(1)[0];
      if (top().state != nullptr || (top().callee == nullptr && top().kind != dict))
        throw Unsupported("its pickle sets a state where none is expected");
      top().state = state;
      return;
    }
    case 'Q': {  // BINPERSID
      const Object* id = pop(1)[0];
      if (id->kind != tuple) throw Unsupported("its pickle refers to something outside it");
      push({.kind = persistent_id, .arguments = id->items});
      return persistent_ids_.push_back(stack_.back());
    }
    default:
      throw Unsupported(
          fmt::format("its pickle has the opcode {:#04x} at byte {}", opcode, position_ - 1));
  }
}

const Object& Unpickler::load() {
  memo_.clear();
  for (std::uint64_t count = 0, opcode = 0; (opcode = number(1)) != '.'; step(opcode)) {
    if (++count > kMaxOpcodes) throw Unsupported("its pickle has more than 10,000,000 opcodes");
  }
  if (stack_.size() != 1 || !marks_.empty()) damaged("it does not end with one value");
  return *pop(1)[0];
}

}  // namespace repdiff::pytorch
