#include "formats/pytorch/arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "array/buffer.h"
#include "formats/numpy/record_type.h"

namespace repdiff::pytorch {
namespace {

using enum Object::Kind;

struct TensorType {
  std::string_view name;
  // Newer types have no class of storage.
  std::string_view storage;
  DType dtype;
  // For a type whose elements are only bytes.
  std::size_t size = 0;
};

// clang-format off
constexpr auto kTensorTypes = std::to_array<TensorType>({
    {"float16", "Half", DType::f16}, {"bfloat16", "BFloat16", DType::bf16},
    {"float32", "Float", DType::f32}, {"float64", "Double", DType::f64},
    {"complex32", "", DType::f16}, {"complex64", "ComplexFloat", DType::f32},
    {"complex128", "ComplexDouble", DType::f64}, {"bool", "Bool", DType::u8},
    {"int8", "Char", DType::i8}, {"int16", "Short", DType::i16}, {"int32", "Int", DType::i32},
    {"int64", "Long", DType::i64}, {"uint8", "Byte", DType::u8}, {"uint16", "", DType::u16},
    {"uint32", "", DType::u32}, {"uint64", "", DType::u64},
    {"float8_e4m3fn", "", DType::f8e4m3}, {"float8_e4m3fnuz", "", DType::f8e4m3fnuz},
    {"float8_e5m2", "", DType::f8e5m2}, {"float8_e5m2fnuz", "", DType::f8e5m2fnuz},
    {"float8_e8m0fnu", "", DType::f8e8m0},
    {"qint8", "QInt8", DType::text, 1}, {"quint8", "QUInt8", DType::text, 1},
    {"qint32", "QInt32", DType::text, 4}, {"quint4x2", "QUInt4x2", DType::text, 1},
    {"quint2x4", "QUInt2x4", DType::text, 1}});
// clang-format on

std::optional<View> typed_view(std::string_view name, const Storage& storage) {
  const auto* type = std::ranges::find(kTensorTypes, name, &TensorType::name);
  if (type == kTensorTypes.end()) return {};
  return View{std::string(name),
              type->size > 0 ? Element{.size = type->size}
                             : Element::number(type->dtype, storage.big_endian),
              name.starts_with("complex"), name == "bool" ? Role::category : Role::data, storage};
}

Storage in_memory(std::string content) {
  const auto held = std::make_shared<const std::string>(std::move(content));
  return {[held] { return reader_of(held->data(), held); }, 0, held->size(), false, true};
}

std::optional<Shape> counts_in(const Object& object) {
  if (object.kind != tuple || object.items.size() > kMaxRank) return {};
  Shape counts;
  for (const Object* item : object.items) {
    if (!item->is_count()) return {};
    counts.push_back(static_cast<std::uint64_t>(item->integer));
  }
  return counts;
}

const Storage& storage_for(const StorageId& id, const Storages& storages) {
  const auto found = storages.find(id.key);
  if (found == storages.end()) throw Error(fmt::format("its storage {} is missing", id.key));
  return found->second;
}

std::optional<View> with_flags(View view, const Object& flags) {
  const auto is_set = [&](std::string_view name) {
    const Object* flag = flags.find(name);
    return flag != nullptr && flag->kind == boolean && flag->integer != 0;
  };
  view.is_negated = is_set("neg");
  view.is_conjugated = is_set("conj");
  const std::size_t known = (view.is_negated ? 1U : 0U) + (view.is_conjugated ? 1U : 0U);
  const bool has_sign_bit = view.element.size > 1 && view.type.find("int") == std::string::npos;
  if (known == 0 || flags.entries.size() != 2 * known || flags.state || !has_sign_bit) return {};
  return view;
}

class NegatedCursor final : public Cursor {
 public:
  NegatedCursor(std::unique_ptr<Cursor> floats, const Element& element)
      : floats_(std::move(floats)), element_(element) {}

  void load(const Box& tile) override { floats_->load(tile); }
  const void* next(std::size_t count) override {
    const std::size_t size = element_.size;
    const std::span<std::byte> block = block_.take(count * size);
    std::copy_n(static_cast<const std::byte*>(floats_->next(count)), block.size(), block.data());
    for (std::size_t at = element_.big_endian ? 0 : size - 1; at < block.size(); at += size)
      block[at] ^= std::byte{0x80};
    return block.data();
  }

 private:
  std::unique_ptr<Cursor> floats_;
  Element element_;
  Buffer block_;
};

// The arguments are storage, offset, shape, strides, requires_grad and hooks, then in version 3 the
// type, and then perhaps flags that negate or conjugate the values.
std::optional<View> tensor_view(const Object& object, const Storages& storages) {
  const std::string_view function = object.function();
  const auto& given = object.arguments;
  const std::size_t expected = function == "torch._utils._rebuild_tensor"      ? 4
                               : function == "torch._utils._rebuild_tensor_v2" ? 6
                               : function == "torch._utils._rebuild_tensor_v3" ? 7
                                                                               : 0;
  if (expected == 0 || given.size() - expected > 1 || object.state != nullptr) return {};
  if (expected > 4 && (given[4]->kind != boolean || !given[5]->is_empty())) return {};
  const std::optional<StorageId> id = storage_id(*given[0]);
  const std::optional<Shape> shape = counts_in(*given[2]);
  const std::optional<Shape> strides = counts_in(*given[3]);
  if (!id || !given[1]->is_count() || !shape || !strides || shape->size() != strides->size())
    return {};
  if (expected == 7 && (given[6]->kind != global || !given[6]->text.starts_with("torch.")))
    return {};
  std::optional<View> view =
      typed_view(expected == 7 ? std::string_view(given[6]->text).substr(6) : id->type,
                 storage_for(*id, storages));
  if (!view) return {};
  view->shape = *shape;
  view->start = static_cast<std::uint64_t>(given[1]->integer);
  view->strides = *strides;
  return given.size() == expected ? view : with_flags(*view, *given.back());
}

// For numbers and strings; records, dates, long doubles and objects are not understood.
std::optional<View> numpy_view(const Object& dtype, const Object& shape, bool is_column_major,
                               const Object& data) {
  const std::optional<Shape> lengths = counts_in(shape);
  if (!lengths || data.kind != bytes || dtype.function() != "numpy.dtype" ||
      dtype.arguments.size() != 3 || dtype.state == nullptr || dtype.state->items.size() != 8)
    return {};
  const auto& state = dtype.state->items;
  const std::string& code = dtype.arguments[0]->text;
  if (code.find_first_of("biufcSU") != 0 || !state[2]->is_empty() || !state[3]->is_empty() ||
      !state[4]->is_empty())
    return {};
  const Literal description{.kind = Literal::Kind::string, .text = state[1]->text + code};
  const numpy::RecordType type = numpy::record_type(description, {});
  const numpy::Field& field = type.fields.front();
  if (field.element.kind == Element::Kind::x87 || type.size == 0) return {};
  if (numpy::bytes_for(*lengths, type.size) != data.text.size())
    throw Error("a NumPy array in it does not fit its shape");
  View view{description.text, field.element,        type.fields.size() == 2,
            field.role,       in_memory(data.text), *lengths};
  if (is_column_major) {
    view.strides = dense_strides({lengths->rbegin(), lengths->rend()});
    std::ranges::reverse(view.strides);
  }
  return view;
}

std::optional<View> numpy_view(const Object& object) {
  const std::string_view function = object.function();
  const auto& given = object.arguments;
  if (object.state != nullptr) {
    const auto& state = object.state->items;
    if (function == "numpy._core.multiarray._reconstruct" && given.size() == 3 &&
        given[0]->is(global, "numpy.ndarray") && state.size() == 5 && state[3]->kind == boolean)
      return numpy_view(*state[2], *state[1], state[3]->integer != 0, *state[4]);
  } else if (function == "numpy._core.multiarray.scalar" && given.size() == 2) {
    return numpy_view(*given[0], {tuple}, false, *given[1]);
  } else if (function == "numpy._core.numeric._frombuffer" && given.size() == 4 &&
             (given[3]->is(string, "C") || given[3]->is(string, "F"))) {
    return numpy_view(*given[1], *given[2], given[3]->text == "F", *given[0]);
  }
  return {};
}

// Integers may stand among floats, as in [0, 0.5], if they lose nothing there.
std::optional<View> numbers_view(const std::vector<const Object*>& numbers, const Shape& shape) {
  const auto all = [&](auto holds) { return std::ranges::all_of(numbers, holds); };
  const bool are_flags = all([](const Object* item) { return item->kind == boolean; });
  const bool are_whole = all([](const Object* item) { return item->kind == integer; });
  const bool are_real = all([](const Object* item) {
    constexpr std::int64_t kExact = std::int64_t{1} << 53;
    return item->kind == real ||
           (item->kind == integer && item->integer >= -kExact && item->integer <= kExact);
  });
  if (numbers.empty() || !(are_flags || are_whole || are_real)) return {};
  std::string content;
  for (const Object* item : numbers) {
    const double value = item->kind == real ? item->real : static_cast<double>(item->integer);
    const void* from = are_flags || are_whole ? static_cast<const void*>(&item->integer) : &value;
    content.append(static_cast<const char*>(from), are_flags ? 1 : 8);
  }
  std::optional<View> view = typed_view(are_flags   ? "bool"
                                        : are_whole ? "int64"
                                                    : "float64",
                                        in_memory(std::move(content)));
  view.value().shape = shape;
  return view;
}

// The greatest number if that overflows.
std::uint64_t last_index(std::uint64_t start, const Shape& shape, const Shape& strides) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::uint64_t reach = 0;
    if (__builtin_mul_overflow(shape[axis] - 1, strides[axis], &reach) ||
        __builtin_add_overflow(start, reach, &start))
      return ~std::uint64_t{0};
  }
  return start;
}

}  // namespace

std::optional<StorageId> storage_id(const Object& object) {
  const auto& given = object.arguments;
  if (object.kind != persistent_id || (!given.empty() && given[0]->is(string, "module"))) return {};
  // The legacy format has a sixth, for a view of a storage.
  if ((given.size() == 5 || (given.size() == 6 && given[5]->kind == none)) &&
      given[0]->is(string, "storage") && given[2]->kind == string && given[4]->is_count()) {
    std::string_view name = given[1]->text;
    if (name == "torch.storage.UntypedStorage") name = "torch.ByteStorage";
    if (name.starts_with("torch.")) name.remove_prefix(name.starts_with("torch.cuda.") ? 11 : 6);
    for (const TensorType& type : kTensorTypes) {
      if (type.storage.empty() || !name.starts_with(type.storage) ||
          name.substr(type.storage.size()) != "Storage")
        continue;
      const auto count = static_cast<std::uint64_t>(given[4]->integer);
      return StorageId{given[2]->text, given[3]->text, type.name, count,
                       numpy::bytes_for({count}, typed_view(type.name, {}).value().element_size())};
    }
  }
  throw Unsupported("it holds a kind of storage that is not known");
}

View View::as_bytes() const {
  View raw = *this;
  raw.type += element.big_endian ? ", big-endian" : "";
  raw.element = {.size = element_size()};
  raw.type += is_negated ? ", negated" : "";
  raw.type += is_conjugated ? ", conjugated" : "";
  raw.is_complex = raw.is_negated = raw.is_conjugated = false;
  raw.role = Role::data;
  return raw;
}

std::vector<Variable> View::variables(const std::string& name) const {
  const std::uint64_t size = element_size();
  StoredArray array{element, shape, storage.offset,
                    strides.empty() ? dense_strides(shape) : strides};
  if (element_count(shape) > 0) {
    if (last_index(start, shape, array.strides) >= storage.size / size)
      throw Error(fmt::format("tensor {} reaches past the end of its storage", name));
    array.offset += start * size;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      array.strides[axis] = shape[axis] == 1 ? size : array.strides[axis] * size;
  }
  // An expanded tensor is read in its own order, and often the same few bytes again.
  const bool is_expanded = std::ranges::count(array.strides, 0) > 0;
  std::vector<Variable> parts;
  for (const char* suffix : is_complex ? std::vector{".r", ".i"} : std::vector{""}) {
    Variable& part = parts.emplace_back(variable_for(
        name + suffix, is_expanded ? StoredArray{element, shape} : array, storage.bytes));
    if (is_expanded) {
      part.open = [array, from = storage] {
        return convert_elements(open_flat(buffered(from.bytes(), from.offset + from.size),
                                          {array.offset, array.strides, array.element.size}),
                                array.element);
      };
    }
    if (is_negated != (is_conjugated && parts.size() == 2)) {
      part.open = [open = std::move(part.open), stored = element] {
        return std::make_unique<NegatedCursor>(open(), stored);
      };
    }
    if (is_complex) part.owner = name;
    part.role = role;
    if (element.kind == Element::Kind::opaque)
      part.required_attributes = std::make_shared<Properties>(Properties{{"type", type}});
    array.offset += element.size;
  }
  return parts;
}

std::optional<View> view_of(const Object& object, const Storages& storages) {
  if (const std::optional<StorageId> id = storage_id(object)) {
    std::optional<View> whole = typed_view(id->type, storage_for(*id, storages));
    whole.value().shape = {id->count};
    return whole;
  }
  if (object.is_sequence()) return numbers_view(object.items, {object.items.size()});
  if (object.callee == nullptr) return numbers_view({&object}, {});
  if (object.function() == "builtins.complex" && object.arguments.size() == 2 && !object.state) {
    std::optional<View> parts = numbers_view(object.arguments, {});
    if (parts) parts->is_complex = true;
    return parts;
  }
  return object.function().starts_with("numpy.") ? numpy_view(object)
                                                 : tensor_view(object, storages);
}

}  // namespace repdiff::pytorch
