// Local sections. Most of what centres put there is provenance, but GRIB 1 has no other place for
// an ensemble member or a wave direction.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/grib/octets.h"
#include "formats/grib/product.h"

namespace repdiff::grib {
namespace {

constexpr int kNcep = 7;

struct LocalKey {
  int edition;
  int definition;
  std::string_view name;
  std::size_t octet;
  std::size_t size;
};

constexpr std::string_view kMember = "member";
constexpr std::string_view kEnsembleSize = "ensemble size";
// From this octet to the end.
constexpr std::string_view kOpaque = "local keys";

// ECMWF's definitions. In one that is not listed, all after the MARS labels is opaque.
constexpr auto kEcmwfKeys = std::to_array<LocalKey>({
    {1, 1, kMember, 50, 1},
    {1, 1, kEnsembleSize, 51, 1},
    {1, 12, kMember, 50, 2},
    {1, 12, "system", 52, 2},
    {1, 12, "method", 54, 2},
    {1, 12, "verifying month", 56, 4},
    {1, 12, "averaging period", 60, 1},
    {1, 12, kEnsembleSize, 63, 2},
    {1, 12, "indexing date", 65, 4},
    {1, 12, "indexing time", 69, 2},
    {1, 13, kMember, 50, 1},
    {1, 13, kEnsembleSize, 51, 1},
    {1, 13, "direction", 52, 1},
    {1, 13, "frequency", 53, 1},
    {1, 13, kOpaque, 54, 0},
    {1, 15, kMember, 50, 2},
    {1, 15, "system", 52, 2},
    {1, 15, "method", 54, 2},
    {1, 15, kEnsembleSize, 56, 2},
    {1, 16, kMember, 50, 2},
    {1, 16, "system", 52, 2},
    {1, 16, "method", 54, 2},
    {1, 16, "verifying month", 56, 4},
    {1, 16, "averaging period", 60, 1},
    {1, 16, kEnsembleSize, 63, 2},
    {1, 26, kMember, 50, 1},
    {1, 26, kEnsembleSize, 51, 1},
    {1, 26, "reference date", 52, 4},
    {1, 30, kMember, 50, 1},
    {1, 30, kEnsembleSize, 51, 1},
    {1, 30, "reference date", 63, 4},
    {1, 36, kMember, 50, 1},
    {1, 36, kEnsembleSize, 51, 1},
    {1, 36, "analysis offset", 52, 2},
    {2, 1, kOpaque, 18, 0},
    {2, 12, "system", 18, 2},
    {2, 12, "method", 20, 2},
    {2, 12, "indexing date", 22, 4},
    {2, 12, "indexing time", 26, 2},
    {2, 15, "system", 18, 2},
    {2, 15, "method", 20, 2},
    {2, 16, "system", 18, 2},
    {2, 16, "method", 20, 2},
    {2, 26, "reference date", 18, 4},
    {2, 30, "reference date", 26, 4},
    {2, 36, "analysis offset", 18, 2},
});

void add_opaque(std::string_view bytes, int definition, Identity& identity) {
  if (bytes.find_first_not_of('\0') == std::string_view::npos) return;
  identity.details.push_back({kOpaque, fmt::format("{}:{}", definition, hexadecimal(bytes)), true});
}

// Returns whether the type is that of an ensemble's member.
bool read_mars_labels(Octets& in, std::size_t width, Identity& identity) {
  constexpr int kAnalysis = 2;
  constexpr int kForecast = 9;
  constexpr int kControl = 10;
  constexpr int kPerturbed = 11;
  identity.provenance.push_back({"MARS class", std::to_string(in.code(width))});
  const int type = in.code(width);
  // In GRIB 1 nothing else tells an ensemble's mean from its spread, or a field from its error.
  const bool plain = type == kAnalysis || (type >= kForecast && type <= kPerturbed);
  (plain ? identity.provenance : identity.details).push_back({"MARS type", std::to_string(type)});
  identity.provenance.push_back({"MARS stream", std::to_string(in.code(2))});
  std::string experiment(in.bytes(4));
  if (!std::ranges::all_of(experiment, [](char c) { return c >= ' ' && c <= '~'; })) {
    experiment = hexadecimal(experiment);
  }
  identity.provenance.push_back({"experiment", std::move(experiment)});
  return type == kControl || type == kPerturbed;
}

// Returns the bytes that it has not dealt with.
std::string_view read_ecmwf(Octets in, Identity& identity) {
  const auto width = static_cast<std::size_t>(identity.edition);
  const int definition = in.code(width);
  bool is_member = read_mars_labels(in, width, identity);
  const std::string_view rest = in.rest();
  bool listed = false;
  std::uint64_t member = 0;
  for (const LocalKey& key : kEcmwfKeys) {
    if (key.edition != identity.edition || key.definition != definition) continue;
    listed = true;
    if (in.at(key.octet).left() < key.size) continue;
    const std::uint64_t value = in.natural(key.size);
    if (key.name == kOpaque) {
      add_opaque(in.rest(), definition, identity);
    } else if (key.name == kMember) {
      member = value;
    } else if (key.name == kEnsembleSize) {
      is_member |= value != 0;
    } else if (value != 0 && (key.size == 1 || value != all_ones(8 * key.size))) {
      identity.details.push_back({key.name, std::to_string(value)});
    }
  }
  if (!listed) add_opaque(rest, definition, identity);
  if (listed && identity.edition == 1 && (is_member || member != 0)) {
    identity.details.push_back({kMember, std::to_string(member)});
  }
  return rest;
}

// The type of member, its number and the kind of product; then limits and clusters.
void read_ncep_ensemble(Octets in, Identity& identity) {
  const int type = in.at(42).code();
  identity.details.push_back({kMember, fmt::format("{}:{}", type, in.code())});
  add_opaque(in.rest(), 1, identity);
}

}  // namespace

void read_local_keys(const Headers& headers, Identity& identity) {
  const bool old = identity.edition == 1;
  Octets in(old ? headers.product : headers.local, "local");
  const std::size_t start = old ? 41 : 6;
  const std::size_t size = in.at(start).left();
  std::string_view remaining = in.at(old ? 29 : start).rest();
  if ((identity.centre == kEcmwf || identity.subcentre == kEcmwf) && size >= (old ? 9 : 12)) {
    remaining = read_ecmwf(in.at(start), identity);
  } else if (old && identity.centre == kNcep && size >= 4 && in.at(start).code() == 1) {
    read_ncep_ensemble(in, identity);
  }
  if (remaining.find_first_not_of('\0') != std::string_view::npos) {
    identity.provenance.push_back({"local keys", digest(remaining)});
  }
}

}  // namespace repdiff::grib
