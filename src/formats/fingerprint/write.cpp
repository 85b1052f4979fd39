#include "formats/fingerprint/write.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "formats/fingerprint/record.h"
#include "formats/io/input_file.h"
#include "kernel/wide.h"
#include "model/hash.h"
#include "model/inner_name.h"

namespace repdiff::fingerprint {
namespace {

Record record_of(const Property& property) {
  Record record("property");
  record.add("name", property.name);
  record.add_if("text", property.text);
  for (const double number : property.numbers) record.add("number", full_text(number));
  record.add_if("resolution", property.resolution);
  return record;
}

// Many variables share one grid, so it is written once, under its hash. Empty if it has none.
std::string properties_id(const Variable& variable) {
  if (!variable.required_attributes || variable.required_attributes->empty()) return {};
  std::uint64_t hash = 0;
  for (const Property& property : *variable.required_attributes)
    hash = hash_of(record_of(property).line(), hash);
  return fmt::format("{:016x}", hash);
}

void add_names(Record& record, const auto& named) {
  record.add("name", named.name);
  record.add_if("owner", named.owner);
  record.add_if("piece", named.origin.piece);
  record.add_if("association", named.origin.association);
  record.add_if("own-name", named.origin.name);
  record.add_all("from", named.origin.files);
}

std::string value_text(const Encoding& encoding, const void* elements, std::size_t index) {
  const Sample sample = sample_of(encoding, elements, index);
  if (sample.masked) return "_";
  if (!is_wide(encoding)) return full_text(sample.number);
  return encoding.type == DType::u64 ? fmt::to_string(sample.stored[0])
                                     : fmt::to_string(static_cast<std::int64_t>(sample.stored[0]));
}

void add_values(Record& record, const Variable& variable) {
  const std::unique_ptr<Cursor> cursor = variable.open();
  const std::uint64_t count = element_count(variable.shape);
  if (count > 0) cursor->load(Box::whole(variable.shape));
  std::vector<std::string> values;
  for (std::uint64_t i = 0; i < count; ++i) {
    const void* element = cursor->next(1);
    values.push_back(variable.dtype == DType::text
                         ? std::string(*static_cast<const std::string_view*>(element))
                         : value_text(variable.encoding, element, 0));
  }
  if (variable.dtype == DType::text) return record.add_all("text", values);
  record.add("values", fmt::format("{}", fmt::join(values, " ")));
}

void add_sketch(Record& record, const Sketch& sketch) {
  record.add("hash", fmt::format("{:016x}{:016x}", sketch.hash[0], sketch.hash[1]));
  if (sketch.mask_hash != 0) record.add("mask", fmt::format("{:x}", sketch.mask_hash));
  record.add_if("non-finite", sketch.has_non_finite);
  record.add_if("whole", sketch.is_whole);
  if (sketch.norm_without_fill)
    record.add("norm-without-fill", full_text(*sketch.norm_without_fill));
  if (sketch.mean) record.add("mean", full_text(*sketch.mean));
  record.add("sketch", part_text(sketch.ordinary));
  if (sketch.huge.count > 0) {
    record.add("huge", part_text(sketch.huge));
    record.add("huge-hash", fmt::format("{:x}", sketch.huge_hash));
  }
  for (const std::vector<SketchPart>& levels : sketch.levels) {
    std::vector<std::string> texts(levels.size());
    std::ranges::transform(levels, texts.begin(), part_text);
    record.add("levels", fmt::format("{}", fmt::join(texts, " ")));
  }
}

}  // namespace

bool is_kept_whole(const Variable& variable) {
  constexpr std::uint64_t kMostValues = 32;
  constexpr std::uint64_t kMostCoordinates = 1 << 16;
  const bool is_axis = variable.role == Role::coordinate && variable.shape.size() == 1;
  return !variable.sketch && variable.dtype != DType::f128 &&
         element_count(variable.shape) <= (is_axis ? kMostCoordinates : kMostValues);
}

std::string variable_line(const Variable& variable, const Sketch* sketch, bool is_implied) {
  Record record(is_implied ? "implied" : "variable");
  add_names(record, variable);
  record.add("type", std::string(name_of(variable.dtype)));
  record.add("shape", fmt::format("{}", fmt::join(variable.shape, " ")));
  record.add_all("dimension", variable.dimensions);
  record.add_if("step", variable.step);
  record.add_if("role", static_cast<int>(variable.role));
  record.add_if("attribute", variable.is_attribute);
  record.add_all("alias", variable.aliases);
  record.add_if("key", variable.key);
  record.add_if("scheme", variable.key_scheme);
  record.add_if("properties", properties_id(variable));
  if (sketch != nullptr) {
    add_sketch(record, *sketch);
  } else {
    add_values(record, variable);
  }
  return record.line();
}

std::string dataset_lines(const Dataset& dataset, std::span<const Variable* const> variables,
                          const ReadOptions& options) {
  const auto is_ordered = [&](const Variable* own) {
    return own < dataset.variables.data() + dataset.ordered;
  };
  Record head("dataset");
  head.add_all("dimension", dataset.dimensions);
  head.add_if("keep-order", dataset.keep_order);
  head.add_if("ordered", std::ranges::count_if(variables, is_ordered));
  head.add_if("unnamed", dataset.is_unnamed);
  head.add_if("untyped", dataset.why_untyped);
  if (dataset.open_lines) head.add("lines", line_options(options));
  std::set<std::string> attributes;
  for (const TextAttribute& attribute : dataset.attributes) {
    Record record("attribute");
    add_names(record, attribute);
    record.add("text", attribute.text);
    record.add_if("optional", attribute.is_optional);
    if (!attribute.is_provenance) attributes.insert(record.line());
  }
  std::string lines = head.line() + fmt::format("{}", fmt::join(attributes, ""));
  std::set<std::string> written = {""};
  const auto add_properties = [&](const Variable& variable) {
    const std::string id = properties_id(variable);
    if (!written.insert(id).second) return;
    for (const Property& property : *variable.required_attributes) {
      Record record = record_of(property);
      record.add("of", id);
      lines += record.line();
    }
  };
  for (const Variable* variable : variables) add_properties(*variable);
  std::ranges::for_each(dataset.implied, add_properties);
  for (const Variable& variable : dataset.implied) lines += variable_line(variable, nullptr, true);
  return lines;
}

bool is_kept_as_text(const Dataset& dataset) {
  // A log has many variables of few values, and a table the reverse.
  return dataset.open_lines &&
         dataset.file->size() <= (dataset.has_other_lines ? 256U << 10 : 16U << 10);
}

std::string text_lines(const InputFile& file) {
  Record head("text");
  head.add("extension", std::filesystem::path(inner_name(file.name())).extension());
  std::string lines = head.line();
  const std::string text = file.read_some(0, file.size());
  // The last is what follows the last line break.
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    Record record("line");
    record.add("text", text.substr(start, end - start));
    lines += record.line();
    start = end + 1;
  }
  return lines;
}

std::string directory_line() { return Record("directory").line(); }

std::string file_line(const std::string& path) {
  Record record("file");
  record.add("path", path);
  return record.line();
}

}  // namespace repdiff::fingerprint
