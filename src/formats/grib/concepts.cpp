#include "formats/grib/concepts.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <tuple>

#include "formats/grib/concept_table.h"
#include "formats/grib/library.h"
#include "formats/grib/product.h"
#include "formats/io/mapping.h"
#include "model/text.h"

namespace repdiff::grib {
namespace {

// The first such file in ecCodes' list of definition folders; empty if there is none.
std::string definition_path(std::string_view name) {
  for (const std::string_view folder : split(definition_folders(), ':')) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (!folder.empty() && ::access(path.c_str(), R_OK) == 0) return path;
  }
  return "";
}

// Mapped, since copying these megabytes takes longer than comparing a small file.
std::string_view definition_text(std::string_view name) {
  const std::string path = definition_path(name);
  return path.empty() ? std::string_view() : map_whole(InputFile(path));
}

// "ecmf" for 98.
std::string centre_folder(int centre) {
  static const std::string_view centres = definition_text("common/c-11.table");
  const std::string start = fmt::format("\n{} ", centre);
  const std::size_t found = centres.find(start);
  if (found == std::string_view::npos) return fmt::format("localConcepts/{}/", centre);
  const std::size_t at = found + start.size();
  return fmt::format("localConcepts/{}/", centres.substr(at, centres.find(' ', at) - at));
}

constexpr int kWmo = -1;

// Recent ecCodes keeps separate files for messages up to version 33 of the WMO's tables, and for
// parameters that leave the chemical constituent open.
enum class Variant : std::uint8_t { current, up_to_33, any_constituent, legacy };
constexpr std::array kSuffixes = {".def", ".lte33.def", ".chemsplit.def", ".legacy.def"};

const ConceptTable& load(int edition, int centre, std::string_view name, Variant variant) {
  static std::mutex mutex;
  static std::map<std::tuple<int, int, std::string, Variant>, ConceptTable> tables;
  const std::tuple key(edition, centre, std::string(name), variant);
  const std::lock_guard lock(mutex);
  if (const auto found = tables.find(key); found != tables.end()) return found->second;

  const std::string stem =
      fmt::format("grib{}/{}{}", edition, centre == kWmo ? "" : centre_folder(centre), name);
  std::string_view text = definition_text(stem + kSuffixes.at(static_cast<std::size_t>(variant)));
  if (text.empty() && variant == Variant::up_to_33) text = definition_text(stem + ".def");
  return tables.try_emplace(key, text).first->second;
}

}  // namespace

bool concepts_are_readable() {
  // To add a version, list it here and run the tests grib and grib_corpus with it.
  constexpr std::array kTestedVersions = {2'28'00L, 2'48'00L};
  static const bool readable = std::ranges::count(kTestedVersions, library_version()) > 0 &&
                               !definition_path("grib2/shortName.def").empty();
  return readable;
}

std::string_view look_up(std::string_view table, const Identity& identity) {
  std::uint64_t index = 0;
  for (const auto& [key, value] : identity.keys.all()) index |= index_bits(key, value);

  // As in ecCodes, the entry with the most conditions wins, and of those the last.
  std::string_view best;
  std::size_t most_conditions = 0;
  const auto holds = [&](const Condition& each) {
    return identity.keys.find(each.key) == each.value;
  };
  const auto search = [&](int centre, Variant variant) {
    for (const auto& entry : load(identity.edition, centre, table, variant).entries_at(index)) {
      if (entry.conditions.size() < most_conditions ||
          !std::ranges::all_of(entry.conditions, holds))
        continue;
      best = entry.value;
      most_conditions = entry.conditions.size();
    }
  };
  const Variant variant = identity.keys.find("tablesVersion").value_or(255) <= 33
                              ? Variant::up_to_33
                              : Variant::current;
  search(identity.centre, variant);
  search(kWmo, variant);
  if (best.empty()) search(kEcmwf, variant);
  if (best.empty() && identity.keys.find("constituentType")) search(kWmo, Variant::any_constituent);
  if (best.empty()) search(kEcmwf, Variant::legacy);
  if (best.empty()) search(kWmo, Variant::legacy);
  return best;
}

Edition2Parameter look_up_in_edition_2(std::string_view param_id, int centre) {
  Identity identity;
  identity.edition = 2;
  identity.centre = centre;
  for (const int owner : {centre, kWmo, kEcmwf}) {
    const auto* found = load(2, owner, "paramId", Variant::up_to_33).find(param_id);
    if (found == nullptr) continue;
    for (const auto& [key, value] : found->conditions) identity.keys.set(key, value);
    break;
  }
  identity.keys.set("tablesVersion", 33);
  const bool is_defined = look_up("paramId", identity) == param_id;
  return {std::string(is_defined ? look_up("shortName", identity) : ""), identity.keys};
}

}  // namespace repdiff::grib
