// Local sections. The few keys that are known say what a field is, or are provenance. All other
// octets must match.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "formats/grib/octets.h"
#include "formats/grib/product.h"

namespace repdiff::grib {
namespace {

constexpr int kNcep = 7;

struct LocalKey {
  int definition;
  std::string_view name;
  std::size_t size;
  // In each edition, counted from the end of the MARS labels; 0 if it has none.
  std::array<std::size_t, 2> octet;
};

constexpr std::string_view kMember = "member";
constexpr std::string_view kEnsembleSize = "ensemble size";

// ECMWF's definitions. In one that is not listed, all after the MARS labels tells fields apart.
// clang-format off
constexpr auto kEcmwfKeys = std::to_array<LocalKey>({
    {1, kMember, 1, {1}}, {1, kEnsembleSize, 1, {2}},
    {12, kMember, 2, {1}}, {12, "system", 2, {3, 1}}, {12, "method", 2, {5, 3}},
    {12, "verifying month", 4, {7}}, {12, "averaging period", 1, {11}},
    {12, kEnsembleSize, 2, {14}}, {12, "indexing date", 4, {16, 5}},
    {12, "indexing time", 2, {20, 9}},
    {13, kMember, 1, {1}}, {13, kEnsembleSize, 1, {2}}, {13, "direction", 1, {3}},
    {13, "frequency", 1, {4}},
    {15, kMember, 2, {1}}, {15, "system", 2, {3, 1}}, {15, "method", 2, {5, 3}},
    {15, kEnsembleSize, 2, {7}},
    {16, kMember, 2, {1}}, {16, "system", 2, {3, 1}}, {16, "method", 2, {5, 3}},
    {16, "verifying month", 4, {7}}, {16, "averaging period", 1, {11}},
    {16, kEnsembleSize, 2, {14}},
    {26, kMember, 1, {1}}, {26, kEnsembleSize, 1, {2}}, {26, "reference date", 4, {3, 1}},
    {26, "climate from", 4, {7, 5}}, {26, "climate to", 4, {11, 9}},
    {30, kMember, 1, {1}}, {30, kEnsembleSize, 1, {2}}, {30, "coupling", 1, {3, 1}},
    {30, "leg date", 4, {7, 2}}, {30, "leg time", 2, {11, 6}}, {30, "leg", 1, {13, 8}},
    {30, "reference date", 4, {14, 9}}, {30, "climate from", 4, {18, 13}},
    {30, "climate to", 4, {22, 17}},
    {36, kMember, 1, {1}}, {36, kEnsembleSize, 1, {2}}, {36, "analysis offset", 2, {3, 1}},
    {36, "analysis window", 2, {5, 3}},
});
// clang-format on

// Zeroes the octets that it has read, which leaves those that are not understood.
class LocalReader {
 public:
  LocalReader(std::string_view bytes, Identity& identity) : bytes_(bytes), identity_(identity) {}

  void read() {
    const bool grib1 = identity_.edition == 1;
    const std::size_t start = grib1 ? 12 : programme_size();
    const std::array dwd_and_partners = {78, 80, 200, 215, 250};
    if (identity_.centre == kEcmwf || identity_.subcentre == kEcmwf) {
      read_ecmwf(start);
    } else if (grib1 && identity_.centre == kNcep && bytes_.size() >= 16 && bytes_[start] == 1) {
      // The type of member, its number and the kind of product; then limits and clusters.
      take(start, 1);
      const std::uint64_t type = take(start + 1, 1);
      identity_.details.push_back({kMember, fmt::format("{}:{}", type, take(start + 2, 1))});
      take_as_identity(start + 3, bytes_.size(), 1);
    } else if (!grib1 && std::ranges::count(dwd_and_partners, identity_.centre) > 0) {
      read_dwd();
    }
    bytes_.resize(bytes_.find_last_not_of('\0') + 1);
    if (!bytes_.empty())
      identity_.required_attributes.push_back({"localSection", hexadecimal(bytes_)});
  }

 private:
  std::uint64_t take(std::size_t at, std::size_t size) {
    if (at + size > bytes_.size()) return 0;
    const std::uint64_t value = Octets(bytes_, "local").at(at + 1).natural(size);
    bytes_.replace(at, size, size, '\0');
    return value;
  }

  void take_as_identity(std::size_t from, std::size_t to, std::uint64_t definition) {
    const std::string part = bytes_.substr(from, to - from);
    if (part.find_first_not_of('\0') == part.npos) return;
    identity_.details.push_back(
        {"local keys", fmt::format("{}:{}", definition, hexadecimal(part)), true});
    bytes_.replace(from, part.size(), part.size(), '\0');
  }

  // The production status may say that a programme's keys come first: those of TIGGE, of the
  // regional reanalyses or of Destination Earth, which has more for its climate runs.
  std::size_t programme_size() const {
    const int status = identity_.production_status;
    if (status != 4 && status != 5 && (status < 10 || status > 13)) return 0;
    return status >= 12 && bytes_.starts_with(std::string_view("\0\1\0\1", 4)) ? 14 : 4;
  }

  void read_ecmwf(std::size_t start) {
    const auto width = static_cast<std::size_t>(identity_.edition);
    const std::size_t end = start + 3 * width + 6;
    // These are MARS labels only if they end in the name of an experiment.
    if (end > bytes_.size() || !std::all_of(&bytes_[end - 4], &bytes_[end],
                                            [](unsigned char c) { return std::isprint(c); }))
      return;
    if (width == 2) take_as_identity(0, start, 0);
    const std::uint64_t definition = take(start, width);
    bool is_member = read_mars_labels(start + width, width);
    bool listed = false;
    std::uint64_t member = 0;
    for (const LocalKey& key : kEcmwfKeys) {
      if (key.definition != static_cast<int>(definition)) continue;
      listed = true;
      const std::size_t octet = key.octet.at(width - 1);
      const std::uint64_t value = octet == 0 ? 0 : take(end + octet - 1, key.size);
      if (key.name == kMember) {
        member = value;
      } else if (key.name == kEnsembleSize) {
        is_member |= value != 0;
        if (value != 0 && width == 1)
          identity_.provenance.push_back({kEnsembleSize, std::to_string(value)});
      } else if (value != 0 && (key.size == 1 || value != all_ones(8 * key.size))) {
        identity_.details.push_back({key.name, std::to_string(value)});
      }
    }
    if (!listed) take_as_identity(end, bytes_.size(), definition);
    if (listed && width == 1 && (is_member || member != 0))
      identity_.details.push_back({kMember, std::to_string(member)});
  }

  // Returns whether the type is that of an ensemble's member.
  bool read_mars_labels(std::size_t at, std::size_t width) {
    constexpr int kAnalysis = 2;
    constexpr int kForecast = 9;
    constexpr int kControl = 10;
    constexpr int kPerturbed = 11;
    TextKeys& provenance = identity_.provenance;
    provenance.push_back({"MARS class", std::to_string(take(at, width))});
    const std::uint64_t type = take(at + width, width);
    // In GRIB 1 nothing else tells an ensemble's mean from its spread, or a field from its error.
    const bool plain = type == kAnalysis || (type >= kForecast && type <= kPerturbed);
    (plain ? provenance : identity_.details).push_back({"MARS type", std::to_string(type)});
    provenance.push_back({"MARS stream", std::to_string(take(at + 2 * width, 2))});
    provenance.push_back({"experiment", bytes_.substr(at + 2 * width + 2, 4)});
    take(at + 2 * width + 2, 4);
    return type == kControl || type == kPerturbed;
  }

  // The definition, in one octet or two, is followed by the host and the time of writing.
  void read_dwd() {
    const std::size_t at = bytes_.starts_with('\0') ? 1 : 0;
    if (bytes_.size() < at + 9 || static_cast<unsigned char>(bytes_[at]) < 250) return;
    identity_.provenance.push_back(
        {"host and creation time", fmt::format("{:x}", take(at + 1, 8))});
  }

  std::string bytes_;
  Identity& identity_;
};

}  // namespace

void read_local_keys(const Headers& headers, Identity& identity) {
  const bool grib1 = identity.edition == 1;
  LocalReader(Octets(grib1 ? headers.product : headers.local, "local").at(grib1 ? 29 : 6).rest(),
              identity)
      .read();
}

}  // namespace repdiff::grib
