// The identification and product definition sections of GRIB 2.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/grib/octets.h"
#include "formats/grib/product.h"

namespace repdiff::grib {
namespace {

// The WMO builds its product templates from a few blocks, spelt here with a letter each; see
// ProductReader::read_block. What follows the last block stays opaque, as does an unknown template.
struct Template {
  int number;
  std::string_view blocks;
};

constexpr auto kTemplates = std::to_array<Template>({
    {0, "gth"},       {1, "gthe"},     {2, "gthd"},     {3, "gthd"},     {4, "gthd"},
    {5, "gthp"},      {6, "gth%"},     {7, "gth!"},     {8, "gths"},     {9, "gthps"},
    {10, "gth%s"},    {11, "gthes"},   {12, "gthds"},   {13, "gthd"},    {14, "gthd"},
    {15, "gthx"},     {32, "gtb"},     {33, "gtbe"},    {34, "gtbes"},   {40, "cgth"},
    {41, "cgthe"},    {42, "cgths"},   {43, "cgthes"},  {44, "azg"},     {45, "azgthe"},
    {46, "azgths"},   {48, "azwgth"},  {49, "azwgthe"}, {51, "gth"},     {55, "Tgth"},
    {59, "Tgthe"},    {60, "gthev"},   {61, "gthevs"},  {62, "Tgths"},   {63, "Tgthes"},
    {70, "Pgth"},     {71, "Pgthe"},   {72, "Pgths"},   {73, "Pgthes"},  {76, "cogth"},
    {77, "cogthe"},   {78, "cogths"},  {79, "cogthes"}, {80, "aozwgth"}, {81, "aozwgthe"},
    {84, "aozgthes"}, {85, "azgthes"}, {86, "gthq"},    {87, "gthqs"},   {91, "gth"},
    {99, "Wgt"},      {100, "Wgte"},   {101, "Wgt"},    {102, "Wgte"},   {103, "Rgth"},
    {104, "Rgthe"},
});

// An interval's type, and the scale factor and scaled value of either limit.
using IntervalKeys = std::array<const char*, 5>;
constexpr IntervalKeys kSizeKeys = {"typeOfSizeInterval", "scaleFactorOfFirstSize",
                                    "scaledValueOfFirstSize", "scaleFactorOfSecondSize",
                                    "scaledValueOfSecondSize"};
constexpr IntervalKeys kWavelengthKeys = {
    "typeOfWavelengthInterval", "scaleFactorOfFirstWavelength", "scaledValueOfFirstWavelength",
    "scaleFactorOfSecondWavelength", "scaledValueOfSecondWavelength"};
constexpr IntervalKeys kWavePeriodKeys = {
    "typeOfWavePeriodInterval", "scaleFactorOfLowerWavePeriodLimit",
    "scaledValueOfLowerWavePeriodLimit", "scaleFactorOfUpperWavePeriodLimit",
    "scaledValueOfUpperWavePeriodLimit"};

Date read_date(Octets& in) {
  return {in.code(2), in.code(), in.code(), in.code(), in.code(), in.code()};
}

class ProductReader {
 public:
  ProductReader(std::string_view product, Date date, Identity& identity)
      : in_(product, "product"), date_(date), identity_(identity) {}

  void read(int discipline) {
    const int number = key("productDefinitionTemplateNumber", in_.at(8).code(2));
    key("discipline", discipline);
    const int category = key("parameterCategory", in_.code());
    identity_.parameter =
        fmt::format("{}.{}.{}", discipline, category, key("parameterNumber", in_.code()));
    const auto* known = std::ranges::find(kTemplates, number, &Template::number);
    if (known != kTemplates.end()) {
      for (const char block : known->blocks) read_block(block);
    }
    if (in_.left() > 0 || known == kTemplates.end()) {
      identity_.details.push_back(
          {"product template", fmt::format("{}:{}", number, hexadecimal(in_.rest())), true});
    }
  }

 private:
  void read_block(char block) {
    switch (block) {
      case 'g':
        return read_generating_process();
      case 't':
        note("cut-off of observations", in_.code(3));
        start_ = read_duration();
        identity_.step = start_.text();
        identity_.end = start_.seconds();
        return;
      case 'h':
        return read_surfaces();
      case 'e':
        return read_member();
      case 'd':
        add("derived", in_.code());
        return require("ensembleSize", in_.code());
      case 'p':
        return read_probability();
      case '%':
        return add("percentile", in_.code());
      case 'q':
        return add("quantile", codes(2, 2));
      case 's':
        return read_statistic();
      case 'x':
        return add("spatial statistic", codes(3, 1));
      case 'b':
        return read_bands();
      case 'c':
        key("is_chemical", 1);
        return add("constituent", key("constituentType", in_.code(2)));
      case 'a':
        key("is_aerosol", 1);
        return add("aerosol", key("constituentType", key("aerosolType", in_.code(2))));
      case 'o':
        key("is_chemical_srcsink", 1);
        return add("source", key("sourceSinkChemicalPhysicalProcess", in_.code()));
      case 'z':
        return read_interval("size", kSizeKeys);
      case 'w':
        key("is_aerosol_optical", 1);
        return read_interval("wavelength", kWavelengthKeys);
      case 'R':
        return read_interval("wave period", kWavePeriodKeys);
      case 'W':
        add("direction", codes(2, 2, "of"));
        return add("frequency", codes(2, 2, "of"));
      case 'T':
        return add("tile", codes(6, 1));
      case 'v':
        return add("model version", read_date(in_).text());
      case 'P':
        note("input process", in_.code(2));
        add("input centre", in_.code(2));
        return add("post-processing", in_.code());
      default:  // '!'
        return add("product", "error");
    }
  }

  void read_generating_process() {
    // Analyses and forecasts of all kinds are the quantity itself; its error or climate is not.
    const int kind = key("typeOfGeneratingProcess", in_.code());
    if (kind <= 2 || kind == 4 || kind == 255) {
      note("type of generating process", kind);
    } else {
      add("process type", kind);
    }
    note("background process", in_.code());
    note("generating process", in_.code());
  }

  void read_surfaces() {
    const auto surface = [&](const char* type, const char* scale, const char* value) {
      const int kind = key(type, in_.code());
      const auto factor = optional_key(scale, 1);
      return Surface::scaled(kind, factor, optional_key(value, 4));
    };
    identity_.first = surface("typeOfFirstFixedSurface", "scaleFactorOfFirstFixedSurface",
                              "scaledValueOfFirstFixedSurface");
    identity_.second = surface("typeOfSecondFixedSurface", "scaleFactorOfSecondFixedSurface",
                               "scaledValueOfSecondFixedSurface");
  }

  void read_member() {
    const int type = in_.code();
    const int number = in_.code();
    add("member", number);
    // GRIB 1 has only the number, which implies a control forecast or a perturbed one.
    const bool implied = number == 0 ? type == 1 || type == 5 : type == 3 || type == 6;
    if (!implied && type != 255) add("member type", type);
    note("ensemble size", in_.code());
  }

  void read_probability() {
    note("number of the probability", in_.code());
    note("count of probabilities", in_.code());
    const int type = key("probabilityType", in_.code());
    const std::string lower = scaled_text("scaleFactorOfLowerLimit", "scaledValueOfLowerLimit");
    const std::string upper = scaled_text("scaleFactorOfUpperLimit", "scaledValueOfUpperLimit");
    const std::array<std::string, 5> kinds = {
        "below" + lower, "above" + upper, lower + "to" + upper, "above" + lower, "below" + upper};
    if (type >= std::ssize(kinds))
      return add("threshold", fmt::format("type{}:{}", type, kinds[2]));
    add("threshold", kinds.at(type));
    // Some centres put the threshold in the limit that the type does not use.
    const std::string& unused = type == 0 || type == 3 ? upper : lower;
    if (type != 2 && !unused.empty() && unused != "0") add("unused limit", unused);
  }

  void read_interval(const char* name, const IntervalKeys& keys) {
    constexpr int kEqualToFirst = 11;
    const int type = key(keys[0], in_.code());
    const std::string first = scaled_text(keys[1], keys[2]);
    const std::string second = scaled_text(keys[3], keys[4]);
    const std::string range = second.empty() ? first : first + "to" + second;
    add(name, type == kEqualToFirst ? range : fmt::format("type{}:{}", type, range));
  }

  void read_bands() {
    std::string text;
    for (int bands = in_.code(); bands > 0; --bands) {
      for (const char* name : {"satelliteSeries", "satelliteNumber", "instrumentType"}) {
        text += fmt::format("{}:", key(name, in_.code(2)));
      }
      text += scaled_text("scaleFactorOfCentralWaveNumber", "scaledValueOfCentralWaveNumber");
      if (bands > 1) text += ',';
    }
    add("band", std::move(text));
  }

  void read_statistic() {
    const Date end = read_date(in_);
    identity_.start = start_.seconds();
    identity_.end = end.seconds() - date_.seconds();
    const int ranges = in_.code();
    require("missingFromStatistic", in_.natural(4));
    constexpr int kAlongOneForecast = 2;  // code table 4.11
    std::string increment_types;
    bool end_is_implied = false;
    identity_.statistic = ranges == 0 ? "unspecified" : "";
    for (int range = 0; range < ranges; ++range) {
      const std::string name = statistic_name(key("typeOfStatisticalProcessing", in_.code()));
      const int increment_type = in_.code();
      const Duration length = read_duration();
      const Duration increment = read_duration();
      if (range == 0) {
        key("indicatorOfUnitForTimeRange", length.unit);
        key("lengthOfTimeRange", length.count);
        identity_.statistic = name;
        end_is_implied = set_period(length) == end.seconds() - date_.seconds();
      } else {
        identity_.statistic += fmt::format("-of-{}{}", length.text(), name);
      }
      if (increment.count != 0 && increment.unit != 255) {
        identity_.statistic += fmt::format("-every{}:{}", increment.text(), increment_type);
      } else if (increment_type != kAlongOneForecast && increment_type != 255) {
        increment_types += fmt::format("{}{}", range == 0 ? "" : ":", increment_type);
      }
    }
    if (!end_is_implied) add("end", end.text());
    if (!increment_types.empty()) add("increment type", increment_types);
  }

  // Returns the seconds from the reference time to the period's end, where that is a fixed number.
  std::optional<std::int64_t> set_period(const Duration& length) {
    const auto from = start_.seconds();
    const auto span = length.seconds();
    if (!from || !span) {
      identity_.step.append("+").append(length.text());
      return std::nullopt;
    }
    identity_.step.append("-").append(Duration{*from + *span, Duration::kSecond}.text());
    return *from + *span;
  }

  Duration read_duration() {
    const int unit = in_.code();
    return {in_.integer(4), unit};
  }

  // Empty if missing.
  std::string scaled_text(const char* scale_key, const char* value_key) {
    const auto scale = optional_key(scale_key, 1);
    const auto value = optional_key(value_key, 4);
    return value ? fmt::format("{:.12g}", unscaled(*value, scale.value_or(0))) : "";
  }

  std::string codes(int count, std::size_t size, const char* separator = ":") {
    std::string text = std::to_string(in_.code(size));
    while (--count > 0) text += fmt::format("{}{}", separator, in_.code(size));
    return text;
  }

  template <class Integer>
  Integer key(const char* name, Integer value) {
    identity_.keys.set(name, value);
    return value;
  }
  std::optional<std::int64_t> optional_key(const char* name, std::size_t size) {
    const auto value = in_.integer_or_missing(size);
    key(name, value.value_or(Keys::kMissing));
    return value;
  }

  void add(const char* name, std::string text) {
    identity_.details.push_back({name, std::move(text)});
  }
  void add(const char* name, int code) { add(name, std::to_string(code)); }
  void require(const char* name, std::uint64_t count) {
    if (count != 0) identity_.required_attributes.push_back({name, std::to_string(count)});
  }
  void note(const char* name, int code) {
    identity_.provenance.push_back({name, std::to_string(code)});
  }

  Octets in_;
  Date date_;
  Identity& identity_;
  Duration start_{};
};

}  // namespace

void read_product_2(const Headers& headers, Identity& identity) {
  Octets in(headers.identification, "identification");
  identity.centre = in.at(6).code(2);
  const int subcentre = in.code(2);
  identity.subcentre = subcentre == 0xffff ? 0 : subcentre;
  identity.keys.set("tablesVersion", in.code());
  identity.keys.set("localTablesVersion", in.code());
  // A date that is the verifying time means something else than the start of a forecast.
  const int significance = in.code();
  if (significance > 1 && significance != 255) {
    identity.details.push_back({"meaning of date", std::to_string(significance)});
  }
  const Date date = read_date(in);
  identity.date = date.text();
  identity.reference_time = date.seconds();
  identity.production_status = in.code();
  identity.provenance.push_back({"production status", std::to_string(identity.production_status)});
  identity.provenance.push_back({"type of data", std::to_string(in.code())});
  if (in.left() > 0) identity.details.push_back({"calendar", hexadecimal(in.rest()), true});

  // The vertical coordinates at the end belong to the grid.
  std::string_view product = headers.product;
  const std::size_t coordinates = Octets(product, "product").at(6).natural(2);
  product.remove_suffix(std::min(product.size(), 4 * coordinates));
  ProductReader(product, date, identity).read(headers.field.discipline);
}

}  // namespace repdiff::grib
