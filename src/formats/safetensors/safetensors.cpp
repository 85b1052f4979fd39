#include "formats/safetensors/safetensors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/io/stored_array.h"
#include "formats/io/vocabulary.h"
#include "formats/safetensors/json.h"
#include "model/numeral.h"
#include "model/order.h"
#include "model/text.h"

namespace repdiff {
namespace {

using Kind = Literal::Kind;
constexpr std::uint64_t kLengthBytes = 8;

struct TensorType {
  std::string_view name;
  unsigned bits;
  DType dtype;
};

// clang-format off
constexpr auto kTypes = std::to_array<TensorType>({
    {"F16", 16, DType::f16}, {"BF16", 16, DType::bf16}, {"F32", 32, DType::f32},
    {"F64", 64, DType::f64}, {"C64", 64, DType::f32},
    {"I8", 8, DType::i8}, {"I16", 16, DType::i16}, {"I32", 32, DType::i32}, {"I64", 64, DType::i64},
    {"U8", 8, DType::u8}, {"U16", 16, DType::u16}, {"U32", 32, DType::u32}, {"U64", 64, DType::u64},
    {"BOOL", 8, DType::u8},
    {"F8_E4M3", 8, DType::f8e4m3}, {"F8_E4M3FNUZ", 8, DType::f8e4m3fnuz},
    {"F8_E5M2", 8, DType::f8e5m2}, {"F8_E5M2FNUZ", 8, DType::f8e5m2fnuz},
    {"F8_E8M0", 8, DType::f8e8m0},
    {"F4", 4, DType::text}, {"F6_E2M3", 6, DType::text}, {"F6_E3M2", 6, DType::text}});
// clang-format on

struct Tensor {
  std::string name;
  std::string type;
  Shape shape;
  // Counted from the end of the header.
  std::uint64_t start;
  std::uint64_t end;
};

std::uint64_t header_length(const InputFile& file) {
  std::uint64_t length = 0;
  file.read(0, std::as_writable_bytes(std::span(&length, 1)));
  return length;
}

Tensor tensor_of(const Literal& entry) {
  try {
    const Shape range = entry.at("data_offsets").counts();
    if (range.size() != 2 || range[0] > range[1]) throw Error("\"data_offsets\" is not a range");
    return {entry.key, entry.at("dtype").as(Kind::string).text, entry.at("shape").counts(),
            range[0], range[1]};
  } catch (const Error& error) {
    throw Error(fmt::format("tensor {}: {}", entry.key, error.what()));
  }
}

std::vector<Tensor> parse_header(std::string_view text, std::vector<TextAttribute>& metadata) {
  try {
    std::vector<Tensor> tensors;
    const auto take_entry = [&](const Literal& entry) {
      if (entry.key != "__metadata__") {
        tensors.push_back(tensor_of(entry));
      } else if (entry.text != "null") {
        for (const Literal& item : entry.as(Kind::dictionary).items)
          metadata.push_back({"@" + item.key, "", item.as(Kind::string).text});
      }
    };
    safetensors::parse_json(text, take_entry).as(Kind::dictionary);
    for (TextAttribute& item : metadata) {
      // A tensor that shares another's memory is stored as just that one's name.
      item.is_provenance =
          metadata_kind(item.name, Named::text_attribute, item.text) == MetadataKind::provenance &&
          std::ranges::count(tensors, item.text, &Tensor::name) == 0;
    }
    return tensors;
  } catch (const Error& error) {
    throw Error(fmt::format("its header is damaged: {}", error.what()));
  }
}

void require_no_gaps(std::vector<Tensor>& tensors, std::uint64_t size) {
  std::ranges::stable_sort(tensors, {}, [](const Tensor& t) { return std::pair(t.start, t.end); });
  std::uint64_t end = 0;
  for (const Tensor& tensor : tensors) {
    if (tensor.start < end) throw Error(fmt::format("tensor {} overlaps another", tensor.name));
    if (tensor.start > end) {
      throw Error(fmt::format("no tensor holds the {} before {}",
                              count_text(tensor.start - end, "byte"), tensor.name));
    }
    end = tensor.end;
  }
  if (end > size) {
    throw Error(fmt::format("truncated: its tensors need {}, but it has {} after the header",
                            count_text(end, "byte"), count_text(size)));
  }
  if (end < size)
    throw Error(fmt::format("it has {} after its last tensor", count_text(size - end, "byte")));
}

void add_variables(const std::shared_ptr<const InputFile>& file, std::uint64_t data_start,
                   const Tensor& tensor, std::vector<Variable>& variables) {
  const auto* type = std::ranges::find(kTypes, tensor.type, &TensorType::name);
  if (type == kTypes.end()) {
    variables.emplace_back().name = tensor.name;
    variables.back().error = fmt::format("the type {} is not known", excerpt(tensor.type, 0));
    return;
  }
  const std::uint64_t bytes = tensor.end - tensor.start;
  const std::uint64_t count = element_count(tensor.shape);
  if (8 * bytes % type->bits != 0 || 8 * bytes / type->bits != count) {
    throw Error(fmt::format("tensor {} has {}, which does not fit {} of {}", tensor.name,
                            count_text(bytes, "byte"), count_text(count, "value"), type->name));
  }
  const std::uint64_t offset = data_start + tensor.start;
  if (type->dtype == DType::text) {
    variables.push_back(variable_in(file, tensor.name, {Element{}, {bytes}, offset}));
    variables.back().required_attributes = std::make_shared<Properties>(
        Properties{{"type", tensor.type}, {"shape", shape_text(tensor.shape)}});
    return;
  }
  StoredArray array{Element::number(type->dtype), tensor.shape, offset};
  if (tensor.type != "C64") {
    variables.push_back(variable_in(file, tensor.name, array));
    if (tensor.type == "BOOL") variables.back().role = Role::category;
    return;
  }
  array.strides = dense_strides(array.shape, 2 * array.element.size);
  for (const char* part : {".r", ".i"}) {
    variables.push_back(variable_for(tensor.name + part, array, bytes_of(file)));
    variables.back().owner = tensor.name;
    array.offset += array.element.size;
  }
}

// A JSON list of names, or names between commas or on lines.
std::vector<std::string> names_in(std::string text) {
  std::vector<std::string> names;
  if (text.starts_with('[')) {
    try {
      const Literal list = safetensors::parse_json(text);
      for (const Literal& item : list.items) names.push_back(item.as(Kind::string).text);
      return names;
    } catch (const Error&) {
      return {};
    }
  }
  std::ranges::replace(text, ',', '\n');
  return listed_names(text);
}

// An `order` that names no tensor means something else, and is compared like other metadata.
void follow_order(Dataset& dataset) {
  const auto stated = std::ranges::find(dataset.attributes, "@order", &TextAttribute::name);
  if (stated == dataset.attributes.end()) return;
  const ComputationOrder order(names_in(stated->text));
  dataset.ordered = sort_by_place(dataset.variables, [&](const Variable& variable) {
    return order.place_of(variable.owner.empty() ? variable.name : variable.owner);
  });
  if (dataset.ordered > 0) dataset.attributes.erase(stated);
}

}  // namespace

bool is_safetensors(const InputFile& file) {
  std::string start = file.read_some(kLengthBytes, 256);
  std::erase_if(start, text::is_blank);
  return (start.starts_with("{\"") || start.starts_with("{}") || start == "{") &&
         header_length(file) >= 2 && header_length(file) <= safetensors::kMaxJsonBytes;
}

Dataset read_safetensors(const std::shared_ptr<const InputFile>& file) {
  if (!is_safetensors(*file)) throw Error("it is not a safetensors file, or its start is damaged");
  const std::uint64_t length = header_length(*file);
  const std::uint64_t data_start = kLengthBytes + length;
  if (data_start > file->size()) throw Error("truncated: it ends within its header");

  Dataset dataset;
  dataset.format = "safetensors";
  std::vector<Tensor> tensors =
      parse_header(file->read_some(kLengthBytes, length), dataset.attributes);
  require_no_gaps(tensors, file->size() - data_start);
  dataset.variables.reserve(tensors.size());
  for (const Tensor& tensor : tensors) add_variables(file, data_start, tensor, dataset.variables);
  require_unique_names(dataset.variables);
  follow_order(dataset);
  return dataset;
}

}  // namespace repdiff
