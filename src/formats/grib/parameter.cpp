#include "formats/grib/parameter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "formats/grib/library.h"
#include "formats/grib/product.h"
#include "model/text.h"

namespace repdiff::grib {
namespace {

// Categories that ecCodes' units do not always show as such: the entries of code table 4.2 that
// refer to another code table, and the soil and vegetation types of ECMWF and NCEP.
constexpr auto kCategories = std::to_array<std::string_view>({
    "0.1.19",  "0.1.30",  "0.1.33",  "0.1.34",  "0.1.35",  "0.1.36",  "0.1.88",  "0.1.122",
    "0.1.123", "0.1.124", "0.1.125", "0.1.126", "0.1.147", "0.6.8",   "0.6.10",  "0.7.20",
    "0.13.0",  "0.19.4",  "0.19.7",  "0.19.10", "0.19.12", "0.19.13", "0.19.14", "0.19.25",
    "0.19.26", "0.19.27", "0.19.36", "0.19.37", "0.19.38", "0.19.39", "1.0.2",   "1.0.3",
    "2.0.8",   "2.0.35",  "2.0.43",  "2.0.46",  "2.3.0",   "2.4.0",   "2.4.1",   "3.0.7",
    "3.0.8",   "3.0.9",   "3.1.3",   "3.2.3",   "3.2.4",
});
constexpr auto kCategoryNames = std::to_array<std::string_view>(
    {"slt", "tvl", "tvh", "ptype", "sotyp", "sltyp", "vgtyp", "crain", "csnow", "cicep", "cfrzr"});

bool units_name_a_table(std::string units) {
  units = lower_case(std::move(units));
  return std::ranges::any_of(std::array{"code", "table", "categor", "flag"}, [&](const char* word) {
    return units.find(word) != std::string::npos;
  });
}

// In ECMWF's GRIB 1 the parameter implies what GRIB 2 states in the header: 2t lies "at the
// surface", and tp at step 6 is an accumulation from step 0.
void add_implied_keys(const Keys& definition, Identity& identity) {
  const auto present = [&](std::string_view key) {
    const auto value = definition.find(key);
    return value == Keys::kMissing ? std::nullopt : value;
  };
  const auto surface = [&](std::string_view which) {
    const auto part = [&](std::string_view name) {
      return present(fmt::format("{}Of{}FixedSurface", name, which));
    };
    return Surface::scaled(static_cast<int>(part("type").value_or(Surface::kNone)),
                           part("scaleFactor"), part("scaledValue"));
  };
  if (identity.first.type == Surface::kGround && !identity.first.value &&
      present("typeOfFirstFixedSurface")) {
    identity.first = surface("First");
    identity.second = surface("Second");
  }
  const auto statistic = present("typeOfStatisticalProcessing");
  if (!statistic) return;
  if (identity.statistic.empty() && *statistic == kAccumulation) {
    identity.step = "0h-" + identity.step;
    identity.start = 0;
  } else if (identity.statistic != kUnnamedStatistic) {
    return;
  }
  identity.statistic = statistic_name(*statistic);
}

// ecCodes takes long to answer, and most fields of a file repeat a question.
template <class Ask>
auto cached(const std::string& question, Ask ask) {
  static std::mutex mutex;
  static std::map<std::string, decltype(ask())> answers;
  const std::lock_guard lock(mutex);
  const auto known = answers.find(question);
  return known != answers.end() ? known->second : answers[question] = ask();
}

}  // namespace

std::string Parameter::find(const char* table) const {
  if (reads_tables_) return std::string(look_up(table, identity_));
  std::string question = fmt::format("{} {}", table, identity_.centre);
  for (const auto& [key, value] : identity_.keys.all())
    question += fmt::format(" {}{}", key, value);
  const std::string answer = cached(question, [&] { return ask_library(file_, field_, table); });
  return answer == "unknown" || answer == "0" ? "" : answer;
}

Edition2Parameter Parameter::in_edition_2(const std::string& param_id) const {
  if (reads_tables_) return look_up_in_edition_2(param_id, identity_.centre);
  return cached(fmt::format("{} {}", param_id, identity_.centre),
                [&] { return ask_library_in_edition_2(param_id, identity_.centre); });
}

std::string Parameter::short_name() const {
  std::string name = find("shortName");
  if (name.empty() || name == "~") return "param" + identity_.parameter;
  return name;
}

bool Parameter::is_category(std::string_view short_name) const {
  // The probability or the ensemble mean of a category is a quantity.
  if (identity_.has("threshold") || identity_.has("derived")) return false;
  const std::int64_t product = identity_.keys.find("productDefinitionTemplateNumber").value_or(0);
  const bool categorical_forecast = product == 51 || product == 91;
  return categorical_forecast ||
         std::ranges::find(kCategories, identity_.parameter) != kCategories.end() ||
         std::ranges::find(kCategoryNames, short_name) != kCategoryNames.end() ||
         units_name_a_table(find("units"));
}

Identity Parameter::common_identity() const {
  Identity common = identity_;
  const std::string param_id = find("paramId");
  if (!param_id.empty()) {
    // Not the field's own short name, which may depend on its edition.
    const auto [name, keys] = in_edition_2(param_id);
    common.parameter =
        name.empty() ? "paramId " + param_id : fmt::format("{} (paramId {})", name, param_id);
    if (common.edition == 1) add_implied_keys(keys, common);
  }
  // ECMWF's members are unique by number, and ecCodes makes up these types when it converts.
  std::erase_if(common.details, [&](const TextKey& entry) {
    return (common.centre == kEcmwf && entry.name == "member type" && entry.text == "1") ||
           (entry.name == "increment type" && entry.text == "3");
  });
  return common;
}

Properties Parameter::common_keys() const {
  Properties properties;
  for (TextKey& entry : common_identity().identity_keys()) {
    properties.push_back({std::string(entry.name), std::move(entry.text)});
  }
  return properties;
}

}  // namespace repdiff::grib
