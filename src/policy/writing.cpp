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

}  // namespace

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string general_keys(const Settings& settings) {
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
  const RawLayout& raw = settings.reading.raw;
  if (raw.type) text += fmt::format("dtype = \"{}\"\n", raw_type_name(*raw.type));
  if (raw.shape) text += fmt::format("shape = [{}]\n", fmt::join(*raw.shape, ", "));
  if (raw.offset > 0) text += fmt::format("offset = {}\n", raw.offset);
  return text;
}

}  // namespace repdiff
