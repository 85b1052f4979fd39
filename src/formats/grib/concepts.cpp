#include "formats/grib/concepts.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <mutex>
#include <span>
#include <tuple>

#include "formats/grib/library.h"
#include "formats/grib/product.h"

namespace repdiff::grib {
namespace {

constexpr auto kNotFound = std::string_view::npos;

// The first such file in ecCodes' list of definition folders; empty if there is none.
std::string definition_path(std::string_view name) {
  const std::string_view folders = definition_folders();
  for (std::size_t at = 0; at < folders.size();) {
    const std::size_t end = std::min(folders.find(':', at), folders.size());
    std::string path = fmt::format("{}/{}", folders.substr(at, end - at), name);
    if (::access(path.c_str(), R_OK) == 0) return path;
    at = end + 1;
  }
  return "";
}

std::string definition_text(std::string_view name) {
  const std::string path = definition_path(name);
  return path.empty() ? "" : InputFile(path).read_some(0, SIZE_MAX);
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && text.front() <= ' ') text.remove_prefix(1);
  while (!text.empty() && text.back() <= ' ') text.remove_suffix(1);
  return text;
}

// Calls `visit` with each "key = value ;" until it returns false, and tells whether it never did.
template <class Visit>
bool all_conditions(std::string_view text, Visit visit) {
  for (std::size_t end = 0; (end = text.find(';')) != kNotFound; text.remove_prefix(end + 1)) {
    const std::size_t equals = std::min(text.find('='), end - 1);
    const std::string_view written = trimmed(text.substr(equals + 1, end - equals - 1));
    // No header value equals a text or an expression.
    std::int64_t value = written == "missing()" ? Keys::kMissing : INT64_MIN;
    std::from_chars(written.data(), written.data() + written.size(), value);
    if (!visit(trimmed(text.substr(0, equals)), value)) return false;
  }
  return true;
}

// The bits of the numbers that every definition of a parameter fixes.
std::uint64_t index_bits(std::string_view key, std::int64_t value) {
  const auto octet = static_cast<std::uint64_t>(value & 255);
  if (key == "parameterNumber" || key == "indicatorOfParameter") return octet;
  if (key == "parameterCategory" || key == "table2Version") return octet << 8;
  return key == "discipline" ? octet << 16 : 0;
}

// One file of entries like: 't' = { discipline = 0 ; parameterCategory = 0 ; ... }
class Table {
 public:
  struct Entry {
    std::uint64_t index;
    std::string_view value;
    std::string_view conditions;
  };

  explicit Table(std::string text) : text_(std::move(text)) {
    std::string_view rest = text_;
    while (!(rest = trimmed(rest)).empty()) {
      const bool is_entry = rest.front() == '\'' || rest.front() == '"';
      const std::size_t end = std::min(rest.find(is_entry ? '}' : '\n'), rest.size() - 1);
      if (is_entry) add(rest.substr(0, end));
      rest.remove_prefix(end + 1);
    }
    std::ranges::stable_sort(entries_, {}, &Entry::index);
  }
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  std::span<const Entry> entries_at(std::uint64_t index) const {
    return {std::ranges::lower_bound(entries_, index, {}, &Entry::index),
            std::ranges::upper_bound(entries_, index, {}, &Entry::index)};
  }
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  void add(std::string_view text) {
    const std::size_t closing_quote = text.find(text.front(), 1);
    const std::size_t brace = text.find('{', closing_quote);
    if (brace == kNotFound) return;
    Entry entry{0, text.substr(1, closing_quote - 1), text.substr(brace + 1)};
    all_conditions(entry.conditions, [&](std::string_view key, std::int64_t value) {
      entry.index |= index_bits(key, value);
      return true;
    });
    entries_.push_back(entry);
  }

  std::string text_;
  std::vector<Entry> entries_;
};

// "ecmf" for 98.
std::string centre_folder(int centre) {
  static const std::string centres = definition_text("common/c-11.table");
  const std::string start = fmt::format("\n{} ", centre);
  const std::size_t found = centres.find(start);
  if (found == kNotFound) return fmt::format("localConcepts/{}/", centre);
  const std::size_t at = found + start.size();
  return fmt::format("localConcepts/{}/", centres.substr(at, centres.find(' ', at) - at));
}

constexpr int kWmo = -1;

// Recent ecCodes keeps separate files for messages up to version 33 of the WMO's tables, and for
// parameters that leave the chemical constituent open.
enum class Variant : std::uint8_t { current, up_to_33, any_constituent, legacy };
constexpr std::array kSuffixes = {".def", ".lte33.def", ".chemsplit.def", ".legacy.def"};

const Table& load(int edition, int centre, std::string_view name, Variant variant) {
  static std::mutex mutex;
  static std::map<std::tuple<int, int, std::string, Variant>, Table> tables;
  const std::tuple key(edition, centre, std::string(name), variant);
  const std::lock_guard lock(mutex);
  if (const auto found = tables.find(key); found != tables.end()) return found->second;

  const std::string stem =
      fmt::format("grib{}/{}{}", edition, centre == kWmo ? "" : centre_folder(centre), name);
  std::string text = definition_text(stem + kSuffixes.at(static_cast<std::size_t>(variant)));
  if (text.empty() && variant == Variant::up_to_33) text = definition_text(stem + ".def");
  return tables.try_emplace(key, std::move(text)).first->second;
}

}  // namespace

bool concepts_are_readable() {
  static const bool readable = !definition_path("grib2/shortName.def").empty();
  return readable;
}

std::string_view look_up(std::string_view table, const Identity& identity) {
  std::uint64_t index = 0;
  for (const auto& [key, value] : identity.keys.all()) index |= index_bits(key, value);

  // As in ecCodes, the entry with the most conditions wins, and of those the last.
  std::string_view best;
  int most_conditions = 0;
  const auto search = [&](int centre, Variant variant) {
    for (const auto& entry : load(identity.edition, centre, table, variant).entries_at(index)) {
      int conditions = 0;
      const bool holds =
          all_conditions(entry.conditions, [&](std::string_view key, std::int64_t value) {
            ++conditions;
            return identity.keys.find(key) == value;
          });
      if (holds && conditions >= most_conditions) {
        best = entry.value;
        most_conditions = conditions;
      }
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

Keys edition_2_definition(std::string_view param_id, int centre) {
  Keys keys;
  for (const int owner : {centre, kWmo, kEcmwf}) {
    const auto& entries = load(2, owner, "paramId", Variant::up_to_33).entries();
    const auto found = std::ranges::find(entries, param_id, &Table::Entry::value);
    if (found == entries.end()) continue;
    all_conditions(found->conditions, [&](std::string_view key, std::int64_t value) {
      keys.set(key, value);
      return true;
    });
    break;
  }
  return keys;
}

}  // namespace repdiff::grib
