// What a field is, read from its headers and put in GRIB 2's terms. Different spellings of one
// level or step come out the same.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/grib/field.h"

namespace repdiff::grib {

struct TextKey {
  std::string_view name;
  std::string text;
  // The text is bytes that are not understood. They tell fields apart, but are left out of names.
  bool opaque = false;
};
using TextKeys = std::vector<TextKey>;

struct Surface {
  static constexpr int kGround = 1;
  static constexpr int kNone = 255;
  // Added to a GRIB 1 level type that has no counterpart.
  static constexpr int kOnlyInEdition1 = 1000;

  int type = kNone;  // code table 4.5
  std::optional<double> value{};

  // From the scaled form in a header, where either part may be missing.
  static Surface scaled(int type, std::optional<std::int64_t> scale,
                        std::optional<std::int64_t> value);
};

// Header values under ecCodes' names, by which its tables define parameters.
class Keys {
 public:
  static constexpr std::int64_t kMissing = INT64_MAX;

  void set(std::string_view name, std::int64_t value) { values_.emplace_back(name, value); }
  // Nothing if it was never set.
  std::optional<std::int64_t> find(std::string_view name) const;
  const auto& all() const { return values_; }

 private:
  std::vector<std::pair<std::string_view, std::int64_t>> values_;
};

// What GRIB 2 makes of one of ecCodes' parameters.
struct Edition2Parameter {
  // Empty if it has none.
  std::string short_name;
  // The header values that define it.
  Keys keys;
};

struct Identity {
  int edition = 0;
  int centre = 0;
  int subcentre = 0;
  int production_status = 0;
  // By its numbers: "0.1.8", or with the table's in GRIB 1, "128.130".
  std::string parameter;
  Surface first;
  Surface second;
  std::string date;
  // "6h", or "0h-6h" with a statistic.
  std::string step;
  std::string statistic;
  // In seconds. The reference time counts from 1970. The start of a statistic's period and the time
  // at which the field is valid count from that, and are set only if they are fixed numbers.
  std::int64_t reference_time = 0;
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end;
  // Member, threshold, wavelength and so on.
  TextKeys details;

  Keys keys;
  // What must match in two fields that pair.
  TextKeys required_attributes;
  TextKeys provenance;

  std::string level_type() const;
  // The level type of the first surface alone; empty if it has no name.
  std::string surface_type() const;
  // Empty for a surface without a value, such as the ground.
  std::string level() const;
  // All that tells fields apart. The first three are the parameter, the level type and the level.
  TextKeys identity_keys() const;
  bool has(std::string_view detail) const;
};

Identity identify(const Headers& headers);

}  // namespace repdiff::grib
