#include "formats/raw/mitgcm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <sstream>

#include "dataset/reader.h"
#include "formats/io/companion.h"
#include "formats/raw/layout.h"
#include "model/inner_name.h"
#include "model/text.h"

namespace repdiff {
namespace {

using Words = std::vector<std::string>;

// From entries such as "nDims = [ 2 ];" and "fldList = { 'Uvel    ' 'Vvel    ' };".
std::map<std::string, Words> parse_meta(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return std::string_view("[]{}',").find(c) != std::string_view::npos; },
      ' ');
  const auto words_in = [](std::string_view part) {
    std::istringstream in{std::string(part)};
    return Words(std::istream_iterator<std::string>(in), {});
  };
  std::map<std::string, Words> entries;
  for (const std::string_view entry : split(text, ';')) {
    const std::size_t equals = entry.rfind('=');
    const Words key = words_in(entry.substr(0, equals));
    if (equals == entry.npos || key.empty()) continue;
    if (!entries.emplace(key.back(), words_in(entry.substr(equals + 1))).second ||
        entry.find('=') != equals)
      throw Error("its .meta file is damaged at " + excerpt(key.back(), 0));
  }
  return entries;
}

std::uint64_t count_at(const Words& words, std::size_t index) {
  const std::optional<Shape> count = index < words.size() ? shape_from(words[index]) : std::nullopt;
  if (!count) throw Error("its .meta file is damaged: a count is missing");
  return count->front();
}

// A pickup file has a record for each level of a field, and ends in its surface fields. Where the
// names do not account for the records, each stands alone.
std::vector<RecordLayout::Part> fields_of(Words names, std::uint64_t records, const Element& type,
                                          const Shape& shape) {
  const auto has_levels = [](const std::string& name) {
    return !name.starts_with("Eta") && name != "dEtaHdt" && name != "Phi_rLow";
  };
  const auto deep = static_cast<std::uint64_t>(std::ranges::count_if(names, has_levels));
  const std::uint64_t flat = names.size() - deep;
  const bool is_pickup =
      flat > 0 && deep > 0 && records > names.size() && (records - flat) % deep == 0;
  if (!is_pickup && records != names.size()) {
    if (records > 65536) throw Error("it has more than 65,536 records; give its --layout");
    names.clear();
    while (names.size() < records) names.push_back(fmt::format("record{}", names.size() + 1));
  }
  std::vector<RecordLayout::Part> fields;
  for (const std::string& name : names) {
    Shape own = shape;
    if (is_pickup && has_levels(name)) own.insert(own.begin(), (records - flat) / deep);
    fields.push_back({name, type, own});
  }
  return fields;
}

}  // namespace

std::optional<Dataset> read_mitgcm(const std::shared_ptr<const InputFile>& file) {
  const std::string name = inner_name(file->name());
  const std::string beside = std::filesystem::path(name).filename().replace_extension(".meta");
  const std::optional<std::string> path = find_companion(*file, beside);
  if (!name.ends_with(".data") || !path || !std::filesystem::is_regular_file(*path))
    return std::nullopt;
  const auto companion = naming_file(beside, [&] { return open_companion(*file, beside); });
  const std::string text = companion->read_some(0, 1 << 20);
  if (text.find("nDims") == text.npos || text.find("dimList") == text.npos) return std::nullopt;
  if (text.size() < companion->size()) throw Error("its .meta file is larger than 1 MiB");
  std::map<std::string, Words> meta = parse_meta(text);

  // Fastest axis first: its length in the whole domain, and where this tile starts and ends.
  Shape shape;
  for (std::uint64_t axis = count_at(meta["nDims"], 0); axis-- > 0;) {
    shape.push_back(count_at(meta["dimList"], 3 * axis + 2) + 1 -
                    count_at(meta["dimList"], 3 * axis + 1));
  }
  const Words& precision = meta[meta.contains("dataprec") ? "dataprec" : "format"];
  if (precision != Words{"float32"} && precision != Words{"float64"})
    throw Error("its .meta file gives neither float32 nor float64");
  const Element type = Element::number(precision[0] == "float32" ? DType::f32 : DType::f64, true);
  const RecordLayout layout{std::filesystem::path(name).replace_extension(".meta"), "",
                            fields_of(meta["fldList"], count_at(meta["nrecords"], 0), type, shape)};

  Dataset dataset;
  dataset.format = "MITgcm";
  dataset.keep_order = true;
  dataset.parts = {companion};
  dataset.variables = lay_out("data", layout, {0, file->size()}, reader_of(file));
  dataset.is_unnamed = layout.parts.size() == 1 && meta["fldList"].empty();
  for (std::size_t i = 0; !dataset.is_unnamed && i < layout.parts.size(); ++i) {
    dataset.variables[i].name = layout.parts[i].name;
    dataset.variables[i].owner = "data";
  }
  for (const auto& [key, words] : meta) {
    if (words.empty() || key == "dataprec" || key == "format" || key == "nrecords" ||
        key == "nFlds" || (key == "fldList" && words.size() == layout.parts.size()))
      continue;
    dataset.attributes.push_back(
        {"@" + key, "", fmt::format("{}", fmt::join(words, " ")), key == "simulation"});
  }
  return dataset;
}

}  // namespace repdiff
