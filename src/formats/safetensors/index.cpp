#include "formats/safetensors/index.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iterator>
#include <map>
#include <set>

#include "formats/io/companion.h"
#include "formats/io/stored_array.h"
#include "formats/io/vocabulary.h"
#include "formats/pytorch/pytorch.h"
#include "formats/safetensors/json.h"
#include "formats/safetensors/safetensors.h"
#include "model/inner_name.h"

namespace repdiff {
namespace {

namespace fs = std::filesystem;
using Kind = Literal::Kind;
using Names = std::set<std::string>;

// Only the path is checked, not where links lead: a download cache keeps its shards as links.
std::string checked_path(const std::string& shard) {
  const fs::path path = shard;
  if (shard.empty() || shard.find('\0') != std::string::npos || path.is_absolute() ||
      std::find(path.begin(), path.end(), "..") != path.end()) {
    throw Error(fmt::format("the shard \"{}\" lies outside its folder", shard));
  }
  return path.lexically_normal();
}

struct Index {
  std::map<std::string, Names> tensors_by_shard;
  // The texts that each attribute has, by its name and whether it is provenance.
  std::map<std::pair<std::string, bool>, Names> metadata;
};

void add_metadata(const std::string& name, const Literal& value, Index& index) {
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    const Literal& item = value.items[i];
    add_metadata(name + "." + (item.key.empty() ? std::to_string(i) : item.key), item, index);
  }
  if (!value.items.empty() || name == "@total_size" || name == "@total_parameters") return;
  const bool is_provenance =
      metadata_kind(name, Named::text_attribute, value.text) == MetadataKind::provenance;
  index.metadata[{name, is_provenance}].insert(value.text);
}

Index parse_index(const InputFile& index) {
  try {
    if (index.size() > safetensors::kMaxJsonBytes) throw Error("it is larger than 100 MB");
    const Literal root = safetensors::parse_json(index.read_some(0, index.size()));
    Index parsed;
    for (const Literal& entry : root.at("weight_map").as(Kind::dictionary).items)
      parsed.tensors_by_shard[checked_path(entry.as(Kind::string).text)].insert(entry.key);
    for (const Literal& entry : root.items) {
      if (entry.key == "metadata" && entry.kind == Kind::dictionary) {
        for (const Literal& item : entry.items) add_metadata("@" + item.key, item, parsed);
      } else if (entry.key != "weight_map") {
        add_metadata("@" + entry.key, entry, parsed);
      }
    }
    return parsed;
  } catch (const Error& error) {
    throw Error(fmt::format("it cannot be read as an index of shards: {}", error.what()));
  }
}

void require_tensors(const Dataset& shard, const Names& listed) {
  Names held;
  for (const Variable& variable : shard.variables) {
    const std::string& name = variable.owner.empty() ? variable.name : variable.owner;
    if (!listed.contains(name))
      throw Error(fmt::format("it holds {}, but the index does not say so", name));
    held.insert(name);
  }
  for (const std::string& name : listed) {
    if (!held.contains(name))
      throw Error(fmt::format("it lacks {}, which the index says it holds", name));
  }
}

constexpr auto kShardExtensions =
    std::to_array<std::string_view>({".safetensors", ".bin", ".pt", ".pth"});

Dataset read_shard(const std::shared_ptr<const InputFile>& file) {
  if (!is_pytorch(*file)) return read_safetensors(file);
  Dataset shard = read_pytorch(file);
  // The bytes of an index say nothing of its shards.
  if (shard.is_untyped()) throw Error(shard.why_untyped);
  return shard;
}

}  // namespace

std::string unsharded_path(const std::string& path) {
  constexpr std::string_view kMiddle = ".index";
  constexpr std::string_view kEnd = ".json";
  const std::size_t middle = path.rfind(kMiddle);
  if (middle == std::string::npos || !path.ends_with(kEnd)) return {};
  // As in model.safetensors.index.fp16.json, for model.fp16.safetensors.
  const std::size_t after = middle + kMiddle.size();
  const std::string variant = path.substr(after, path.size() - kEnd.size() - after);
  if (path[after] != '.' || variant.find('/') != std::string::npos) return {};
  std::string single = path.substr(0, middle);
  for (const std::string_view extension : kShardExtensions) {
    if (single.ends_with(extension)) return single.insert(middle - extension.size(), variant);
  }
  return {};
}

bool is_shard_index(const InputFile& file) {
  const std::string single = unsharded_path(inner_name(file.name()));
  // Other programs have indices of .bin files too.
  if (single.ends_with(".safetensors") || fs::path(single).stem().stem() == "pytorch_model")
    return true;
  const std::string start = file.read_some(0, single.empty() ? 4096 : safetensors::kMaxJsonBytes);
  const std::size_t map = start.find("\"weight_map\"");
  return start.starts_with('{') &&
         std::ranges::any_of(kShardExtensions, [&](std::string_view extension) {
           return start.find(fmt::format("{}\"", extension), map) != std::string::npos;
         });
}

std::vector<std::string> shard_names(const InputFile& index) {
  std::vector<std::string> names;
  for (const auto& [name, tensors] : parse_index(index).tensors_by_shard) names.push_back(name);
  return names;
}

Dataset read_shards(const std::shared_ptr<const InputFile>& index) {
  Dataset dataset;
  dataset.format = "safetensors";
  auto [shards, metadata] = parse_index(*index);
  for (const auto& [name, tensors] : shards) {
    try {
      Dataset shard = read_shard(dataset.parts.emplace_back(open_companion(*index, name)));
      require_tensors(shard, tensors);
      for (Variable& variable : shard.variables) {
        variable.sources = {dataset.parts.back()->path()};
        variable.origin.files = {name};
      }
      std::ranges::move(shard.variables, std::back_inserter(dataset.variables));
      for (const TextAttribute& item : shard.attributes)
        metadata[{item.name, item.is_provenance}].insert(item.text);
    } catch (const Error& error) {
      throw Error(fmt::format("shard {}: {}", name, error.what()));
    }
  }
  require_unique_names(dataset.variables);
  for (const auto& [key, texts] : metadata) {
    dataset.attributes.push_back(
        {key.first, "", fmt::format("{}", fmt::join(texts, ", ")), key.second});
  }
  return dataset;
}

}  // namespace repdiff
