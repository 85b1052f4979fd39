#include "formats/fingerprint/read.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <map>
#include <set>

#include "formats/fingerprint/record.h"
#include "formats/io/memory_variable.h"
#include "formats/io/stored_array.h"
#include "kernel/sketch_block.h"
#include "model/text.h"

namespace repdiff::fingerprint {
namespace {

using PropertySets = std::map<std::string, std::shared_ptr<Properties>>;

std::vector<std::string_view> words_in(std::string_view text) {
  return text.empty() ? std::vector<std::string_view>() : split(text, ' ');
}

void read_names(const Record& record, auto& named) {
  named.name = record.text("name");
  named.owner = record.text("owner");
  named.origin = {record.text("piece"), record.text("association"), record.text("own-name"),
                  record.all("from")};
}

// 64-bit integers as they are, and all else as f64.
Variable numbers_from(const std::string& text, DType dtype, const Shape& shape) {
  const std::vector<std::string_view> words = words_in(text);
  if (words.size() != element_count(shape) || dtype == DType::f128)
    throw Error("a variable's values do not fit it");
  const bool is_wide = dtype == DType::i64 || dtype == DType::u64;
  std::vector<std::uint64_t> bits;
  for (const std::string_view word : words) {
    if (word == "_") {
      bits.push_back(kMaskBits);
    } else if (!is_wide) {
      bits.push_back(std::bit_cast<std::uint64_t>(number_from(word)));
    } else {
      bits.push_back(dtype == DType::u64
                         ? integer_from(word)
                         : static_cast<std::uint64_t>(integer_from<std::int64_t>(word)));
    }
  }
  const auto bytes = std::as_bytes(std::span(bits));
  Variable variable =
      numbers_in_memory("", is_wide ? dtype : DType::f64, shape, {bytes.begin(), bytes.end()});
  if (std::ranges::count(words, "_") > 0) variable.encoding.mask(kMaskBits);
  return variable;
}

Sketch sketch_from(const Record& record, DType dtype, const Shape& shape) {
  const std::string hash = record.text("hash");
  if (hash.size() != 32) throw Error("a hash has another length");
  Sketch sketch{{integer_from(hash.substr(0, 16), 16), integer_from(hash.substr(16), 16)},
                integer_from(record.text("mask", "0"), 16),
                record.has("non-finite"),
                record.has("whole"),
                part_from(record.text("sketch"), kSketchSums)};
  if (record.has("huge")) sketch.huge = part_from(record.text("huge"), kLevelSums);
  sketch.huge_hash = integer_from(record.text("huge-hash", "0"), 16);
  if (record.has("norm-without-fill"))
    sketch.norm_without_fill = number_from(record.text("norm-without-fill"));
  if (record.has("mean")) sketch.mean = number_from(record.text("mean"));
  const std::vector<SketchAxis> axes =
      dtype == DType::text ? std::vector<SketchAxis>() : sketch_axes(shape);
  for (const std::string& texts : record.all("levels")) {
    std::vector<SketchPart>& levels = sketch.levels.emplace_back();
    for (const std::string_view text : words_in(texts))
      levels.push_back(part_from(text, kLevelSums));
  }
  if (!std::ranges::equal(
          sketch.levels, axes, {}, [](const auto& levels) { return levels.size(); },
          &SketchAxis::levels))
    throw Error("a variable's levels do not fit its shape");
  return sketch;
}

Variable values_from(const Record& record, DType dtype, const Shape& shape) {
  if (record.has("hash")) {
    Variable variable;
    variable.shape = shape;
    variable.encoding.type = dtype;
    variable.sketch = std::make_shared<const Sketch>(sketch_from(record, dtype, shape));
    variable.open = []() -> std::unique_ptr<Cursor> {
      throw Error("a fingerprint does not hold the values that this needs");
    };
    return variable;
  }
  if (dtype != DType::text) return numbers_from(record.text("values"), dtype, shape);
  if (record.all("text").size() != element_count(shape))
    throw Error("a variable's texts do not fit it");
  return texts_in_memory("", shape, record.all("text"));
}

Variable variable_from(const Record& record, const PropertySets& sets) {
  const std::optional<DType> dtype =
      record.text("type") == "text" ? DType::text : dtype_named(record.text("type"));
  const std::string lengths = record.text("shape");
  Shape shape;
  for (const std::string_view length : words_in(lengths)) shape.push_back(integer_from(length));
  const std::uint64_t role = integer_from(record.text("role", "0"));
  const std::vector<std::string> dimensions = record.all("dimension");
  const auto properties = sets.find(record.text("properties"));
  if (!dtype || role > static_cast<std::uint64_t>(Role::category) ||
      (!dimensions.empty() && dimensions.size() != shape.size()) ||
      (record.has("properties") && properties == sets.end()))
    throw Error("a variable's description contradicts itself");
  element_count(shape);
  Variable variable = values_from(record, *dtype, shape);
  read_names(record, variable);
  variable.dtype = *dtype;
  variable.dimensions = dimensions;
  variable.step = number_from(record.text("step", "0"));
  variable.role = static_cast<Role>(role);
  variable.is_attribute = record.has("attribute");
  variable.aliases = record.all("alias");
  variable.key = record.text("key");
  variable.key_scheme = integer_from<int>(record.text("scheme", "0"));
  if (properties != sets.end()) variable.required_attributes = properties->second;
  return variable;
}

void add_record(Dataset& dataset, const Record& record, PropertySets& sets) {
  if (record.kind() == "variable" || record.kind() == "implied") {
    (record.kind() == "implied" ? dataset.implied : dataset.variables)
        .push_back(variable_from(record, sets));
  } else if (record.kind() == "attribute") {
    TextAttribute& attribute = dataset.attributes.emplace_back();
    read_names(record, attribute);
    attribute.text = record.text("text");
    attribute.is_optional = record.has("optional");
  } else if (record.kind() == "property") {
    Property property{
        record.text("name"), record.text("text"), {}, number_from(record.text("resolution", "0"))};
    for (const std::string& number : record.all("number"))
      property.numbers.push_back(number_from(number));
    std::shared_ptr<Properties>& set = sets[record.text("of")];
    if (!set) set = std::make_shared<Properties>();
    set->push_back(std::move(property));
  } else {
    throw Error("it has a line of an unknown kind");
  }
}

bool stays_below(const std::string& path) {
  return path.find('\0') == path.npos && !path.empty() &&
         std::ranges::none_of(split(path, '/'), [](std::string_view part) {
           return part.empty() || part == "." || part == "..";
         });
}

}  // namespace

Kind kind_of(const InputFile& file) {
  const std::string start = file.read_some(0, 64);
  // An editor may have put a byte-order mark first.
  if (start.find(kSignature) != (start.starts_with("\xEF\xBB\xBF") ? 3U : 0U)) return Kind::none;
  if (start.find("\ndirectory") != start.npos) return Kind::directory;
  return start.find("\ntext\t") != start.npos ? Kind::text : Kind::dataset;
}

Content read(std::string_view text, const ReadOptions& options) {
  const std::vector<std::string_view> lines = unsealed(text);
  const Record head = Record::from(lines.empty() ? "" : lines.front());
  Content content;
  if (head.kind() == "text") {
    content.extension = head.text("extension");
    content.text.emplace();
    for (std::size_t i = 1; i < lines.size(); ++i)
      *content.text += (i > 1 ? "\n" : "") + Record::from(lines[i]).text("text");
    return content;
  }
  if (head.kind() == "directory")
    throw Error("it is the fingerprint of a directory, and the other side is a file");
  if (head.kind() != "dataset") throw Error("the fingerprint does not say what it is of");
  if (const std::string asked = line_options(options); head.text("lines", asked) != asked)
    throw Error(fmt::format("the fingerprint was made with {}, and cannot be read with {}",
                            head.text("lines"), asked));
  Dataset& dataset = content.dataset;
  dataset.format = "fingerprint";
  dataset.is_fingerprint = true;
  std::ranges::copy(head.all("dimension"),
                    std::inserter(dataset.dimensions, dataset.dimensions.end()));
  dataset.keep_order = head.has("keep-order");
  dataset.ordered = integer_from(head.text("ordered", "0"));
  dataset.is_unnamed = head.has("unnamed");
  dataset.why_untyped = head.text("untyped");
  PropertySets sets;
  for (std::size_t i = 1; i < lines.size(); ++i) add_record(dataset, Record::from(lines[i]), sets);
  require_unique_names(dataset.variables);
  if ((dataset.is_unnamed || dataset.is_untyped()) && dataset.variables.empty())
    throw Error("the fingerprint lacks its array");
  return content;
}

std::vector<std::pair<std::string, std::string>> files_in(std::string_view text) {
  const std::vector<std::string_view> lines = unsealed(text);
  std::vector<std::pair<std::string, std::string>> files;
  std::set<std::string> paths;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].starts_with("file\t")) {
      const std::string& path = files.emplace_back(Record::from(lines[i]).text("path"), "").first;
      if (!stays_below(path) || !paths.insert(path).second)
        throw Error("the fingerprint repeats a path, or has one that leads outside it: " + path);
    } else if (files.empty()) {
      throw Error("the fingerprint has a line that belongs to no file");
    } else {
      files.back().second.append(lines[i]) += '\n';
    }
  }
  for (auto& [path, own] : files) own = sealed(own);
  return files;
}

void unpack(const InputFile& file, const std::filesystem::path& folder) {
  for (const auto& [path, text] : files_in(file.read_some(0, file.size()))) {
    std::filesystem::create_directories((folder / path).parent_path());
    if (!(std::ofstream(folder / path, std::ios::binary) << text << std::flush))
      throw Error("cannot write below " + folder.string() + " (set TMPDIR)");
  }
}

}  // namespace repdiff::fingerprint
