#include "policy/writing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace repdiff {
namespace {

std::string list_of(const std::vector<std::string>& texts) {
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), toml_string);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string layout_keys(const RawLayout& raw) {
  std::string text;
  if (raw.type) text += fmt::format("dtype = \"{}\"\n", raw_type_name(*raw.type));
  if (raw.shape) text += fmt::format("shape = [{}]\n", fmt::join(*raw.shape, ", "));
  if (raw.offset > 0) text += fmt::format("offset = {}\n", raw.offset);
  if (!raw.records.empty()) {
    std::vector<std::string> layouts(raw.records.size());
    std::ranges::transform(raw.records, layouts.begin(), &RecordLayout::text);
    text += fmt::format("layout = {}\n", list_of(layouts));
  }
  return text;
}

}  // namespace

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string general_keys(const Settings& settings, const std::string& by) {
  std::string text = "version = 1\n";
  for (const auto& [key, patterns] : {std::pair("only", &settings.selection.only),
                                      std::pair("exclude", &settings.selection.exclude),
                                      std::pair("only-files", &settings.file_selection.only),
                                      std::pair("exclude-files", &settings.file_selection.exclude),
                                      std::pair("ignore-lines", &settings.reading.ignore_lines)}) {
    if (!patterns->empty()) text += fmt::format("{} = {}\n", key, list_of(*patterns));
  }
  std::vector<std::string> renamings;
  renamings.reserve(settings.renamings.size());
  for (const Renaming& renaming : settings.renamings)
    renamings.push_back(renaming.from + "=" + renaming.to);
  if (!renamings.empty()) text += fmt::format("rename = {}\n", list_of(renamings));
  for (const auto& [key, set] : {std::pair("broadcast", settings.broadcast),
                                 std::pair("fail-on-nan", settings.terms.tolerance.fail_on_nan),
                                 std::pair("allow-missing", settings.terms.allow_missing),
                                 std::pair("allow-extra", settings.terms.allow_extra)}) {
    if (set) text += fmt::format("{} = true\n", key);
  }
  text += layout_keys(settings.reading.raw);
  if (!by.empty()) text += "by = " + by + "\n";
  for (const FileLayout& layout : settings.layouts)
    text +=
        fmt::format("\n[[file]]\nfiles = {}\n{}", list_of(layout.files), layout_keys(layout.raw));
  return text;
}

}  // namespace repdiff
