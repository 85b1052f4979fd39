#include "formats/grib/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "formats/grib/octets.h"

namespace repdiff::grib {
namespace {

enum class Family : std::uint8_t { latlon, gaussian, mercator, polar, lambert, spectral };

struct GridTemplate {
  std::array<int, 2> number;  // in each edition
  const char* name;
  Family family;
  bool rotated = false;
};

constexpr std::array<GridTemplate, 8> kGridTemplates = {{
    {{0, 0}, "latitude/longitude", Family::latlon},
    {{10, 1}, "rotated latitude/longitude", Family::latlon, true},
    {{4, 40}, "Gaussian", Family::gaussian},
    {{14, 41}, "rotated Gaussian", Family::gaussian, true},
    {{1, 10}, "Mercator", Family::mercator},
    {{5, 20}, "polar stereographic", Family::polar},
    {{3, 30}, "Lambert conformal", Family::lambert},
    {{50, 50}, "spherical harmonics", Family::spectral},
}};

// GRIB 2 keeps the vertical coordinates at the end of the product section.
std::string_view vertical_coordinates_2(const Headers& headers) {
  Octets product(headers.product, "product");
  const std::size_t size = 4 * product.at(6).natural(2);
  return product.at(headers.product.size() - std::min(size, product.left()) + 1).bytes(size);
}

// The two editions lay the common grids out alike, with wider numbers in the second.
class GridReader {
 public:
  explicit GridReader(const Headers& headers)
      : headers_(headers), in_(headers.grid, "grid"), grib1_(headers.field.edition == 1) {}

  Grid read() && {
    if (grib1_) {
      read_edition_1();
    } else {
      read_edition_2();
    }
    if (reduced_) return std::move(grid_);
    const std::uint64_t points = ni_ * nj_;
    if (points > 0 && (grid_.shape.empty() || grid_.shape[0] == points)) {
      grid_.shape = (scanning_mode_ & 0x20) != 0 ? Shape{ni_, nj_} : Shape{nj_, ni_};
    }
    return std::move(grid_);
  }

 private:
  void read_edition_1() {
    if (headers_.grid.empty()) {
      return add_text("grid", fmt::format("catalogued grid {}",
                                          Octets(headers_.product, "product").at(7).code()));
    }
    const std::size_t coordinates = in_.at(4).natural(1);
    const std::size_t lists_at = in_.natural(1);
    const GridTemplate* known = read_template(in_.code());
    if (known == nullptr) return add_text("grid definition", hexadecimal(in_.at(4).rest()));
    in_.at(lists_at == 255 || lists_at == 0 ? 33 : lists_at);
    add_vertical_coordinates(in_.bytes(4 * coordinates));
    if (!reduced_) return;
    const std::vector<double> rows = add_row_lengths(in_.bytes(2 * nj_), 2);
    // The rows of a Gaussian grid are given whole, even where only a part of them is there.
    const double longest = rows.empty() ? 1 : *std::ranges::max_element(rows);
    if (known->family == Family::latlon || longitude_span_ > 360 - 360 / longest - 0.002) {
      grid_.shape = {static_cast<std::uint64_t>(std::accumulate(rows.begin(), rows.end(), 0.0))};
    }
  }

  void read_edition_2() {
    const int source = in_.at(6).code();
    grid_.shape = {in_.natural(4)};
    const std::size_t list_width = in_.natural(1);
    const int list_kind = in_.code();
    const int number = in_.code(2);
    if (source != 0) add_text("source of the grid", std::to_string(source));
    if (read_template(number) == nullptr) {
      // Nearly all templates put the two lengths here. They count only if their product fits.
      if (in_.at(31).left() >= 8) read_lengths();
      add_text("grid definition", hexadecimal(in_.at(7).rest()));
    } else if (reduced_ && list_width >= 1 && list_width <= 4) {
      add_row_lengths(in_.bytes(list_width * nj_), list_width);
      if (list_kind > 2) add_text("kind of row list", std::to_string(list_kind));
    }
    if (in_.left() > 0) add_text("grid definition", hexadecimal(in_.rest()));
    add_vertical_coordinates(vertical_coordinates_2(headers_));
  }

  const GridTemplate* read_template(int number) {
    const auto* known = std::ranges::find(
        kGridTemplates, number,
        [&](const GridTemplate& candidate) { return candidate.number[grib1_ ? 0 : 1]; });
    if (known == kGridTemplates.end()) {
      add_text("grid", fmt::format("GRIB {} template {}", headers_.field.edition, number));
      return nullptr;
    }
    add_text("grid", known->name);
    if (known->family == Family::spectral) {
      read_spectral();
      return known;
    }
    if (!grib1_) read_earth();
    read_lengths();
    add("number of points along x", {reduced_ ? 0 : static_cast<double>(ni_)});
    add("number of points along y", {static_cast<double>(nj_)});
    if (known->family == Family::mercator) {
      read_mercator();
    } else if (known->family == Family::polar || known->family == Family::lambert) {
      read_conic(known->family == Family::lambert);
    } else {
      read_geographic(known->family == Family::gaussian);
    }
    if (known->rotated) read_rotation();
    return known;
  }

  void read_spectral() {
    const auto truncation = [&](const char* letter) {
      const std::uint64_t value = count();
      add(fmt::format("truncation {}", letter), {static_cast<double>(value)});
      return value;
    };
    const std::uint64_t j = truncation("J");
    const std::uint64_t k = truncation("K");
    const std::uint64_t m = truncation("M");
    add_text("spectral type", std::to_string(in_.code()));
    in_.skip(1);  // the representation mode follows the packing
    if (grib1_ && j == k && k == m) grid_.shape = {(j + 1) * (j + 2)};
  }

  void read_geographic(bool gaussian) {
    if (!grib1_) read_angle_unit();
    const auto first = read_point("first point");
    const int flags = read_flags();
    const auto last = read_point("last point");
    const std::uint64_t di = count();
    const std::uint64_t dj = count();
    read_scanning_mode();

    const double eastward = (scanning_mode_ & 0x80) != 0 ? first[1] - last[1] : last[1] - first[1];
    longitude_span_ = eastward > 0 ? eastward : eastward + 360;
    if (!reduced_)
      add_angle("longitude increment", increment(di, flags, 0x20, longitude_span_, ni_));
    if (gaussian) {
      add("Gaussian number", {static_cast<double>(dj)});
    } else {
      add_angle("latitude increment",
                increment(dj, flags, 0x10, std::abs(last[0] - first[0]), nj_));
    }
  }

  // Increments are optional, and leaving them out does not make another grid.
  double increment(std::uint64_t stored, int flags, int given_flag, double span,
                   std::uint64_t points) const {
    const bool given = (flags & (grib1_ ? 0x80 : given_flag)) != 0 && !is_missing(stored);
    if (given) return degrees(static_cast<double>(stored));
    return points < 2 ? 0 : std::round(span / static_cast<double>(points - 1) * 1e6) / 1e6;
  }

  void read_rotation() {
    if (grib1_) in_.skip(4);
    read_point("southern pole");
    if (grib1_) return add("angle of rotation", {in_.ibm_float()});
    // Writers disagree on whether this is a float or an integer, so a non-finite float stays bytes.
    const std::string_view angle = in_.bytes(4);
    const double value = Octets(angle, "grid").ieee_float();
    if (!std::isfinite(value)) return add_text("angle of rotation", hexadecimal(angle));
    add("angle of rotation", {value});
  }

  void read_mercator() {
    read_point("first point");
    read_flags();
    if (!grib1_) add_angle("true latitude", angle());
    read_point("last point");
    if (grib1_) {
      add_angle("true latitude", angle());
      in_.skip(1);
    }
    read_scanning_mode();
    add_angle("orientation", grib1_ ? 0 : longitude());
    read_spacing();
  }

  void read_conic(bool lambert) {
    read_point("first point");
    read_flags();
    double true_latitude = grib1_ ? 60 : angle();
    add_angle("orientation", longitude());
    read_spacing();
    const int centre = in_.code();
    add_text("projection centre", std::to_string(centre));
    read_scanning_mode();
    if (lambert) {
      const double first_parallel = angle();
      if (grib1_) true_latitude = first_parallel;
      add_angle("first standard parallel", first_parallel);
      add_angle("second standard parallel", angle());
      read_point("southern pole");
    } else if ((centre & 0x80) != 0) {
      true_latitude = -std::abs(true_latitude);
    }
    add_angle("true latitude", true_latitude);
  }

  void read_earth() {
    const int shape = in_.code();
    std::array<double, 3> given{};  // the radius and both axes
    for (double& length : given) {
      const std::int64_t scale = in_.integer_or_missing(1).value_or(0);
      length = unscaled(static_cast<std::int64_t>(in_.natural(4)), scale);
    }
    const std::array<std::array<double, 2>, 9> axes = {{{6367470, 6367470},
                                                        {given[0], given[0]},
                                                        {6378160, 6356775},
                                                        {1000 * given[1], 1000 * given[2]},
                                                        {6378137, 6356752.314},
                                                        {6378137, 6356752.3142},
                                                        {6371229, 6371229},
                                                        {given[1], given[2]},
                                                        {6371200, 6371200}}};
    if (shape >= std::ssize(axes)) return add_text("shape of the earth", std::to_string(shape));
    add_earth(axes[static_cast<std::size_t>(shape)]);
  }

  int read_flags() {
    const int flags = in_.code();
    add_text("wind orientation", (flags & 0x08) != 0 ? "along the grid" : "east and north");
    if (grib1_) {
      // GRIB 1 can only say sphere or spheroid. This tells those two apart, but not the spheres.
      constexpr double kResolution = 5000;
      const bool oblate = (flags & 0x40) != 0;
      add_earth({oblate ? 6378160. : 6367470., oblate ? 6356775. : 6367470.}, kResolution);
    }
    return flags;
  }

  void read_lengths() {
    ni_ = count();
    nj_ = count();
    reduced_ = is_missing(ni_);
  }

  void read_angle_unit() {
    const std::uint64_t basic = count();
    const std::uint64_t subdivisions = count();
    if (basic != 0 && !is_missing(basic)) basic_angle_ = static_cast<double>(basic);
    if (subdivisions != 0 && !is_missing(subdivisions)) {
      subdivisions_ = static_cast<double>(subdivisions);
    }
  }

  void read_scanning_mode() {
    scanning_mode_ = in_.code();
    add_text("scanning mode", std::to_string(scanning_mode_));
  }

  void read_spacing() {
    for (const char* name : {"spacing along x in metres", "spacing along y in metres"}) {
      const double metres = static_cast<double>(in_.natural(grib1_ ? 3 : 4)) / (grib1_ ? 1 : 1000);
      add(name, {metres}, grib1_ ? kJustUnderOne : 0);
    }
  }

  std::array<double, 2> read_point(const char* name) {
    const std::array<double, 2> point = {angle(), longitude()};
    add_angle(fmt::format("latitude of the {}", name), point[0]);
    add_angle(fmt::format("longitude of the {}", name), point[1]);
    return point;
  }

  std::vector<double> add_row_lengths(std::string_view list, std::size_t width) {
    std::vector<double> rows;
    for (Octets in(list, "grid"); in.left() > 0;) {
      rows.push_back(static_cast<double>(in.natural(width)));
    }
    add("points in each row", rows);
    return rows;
  }

  void add_vertical_coordinates(std::string_view list) {
    std::vector<double> values;
    for (Octets in(list, "grid"); in.left() > 0;) {
      values.push_back(grib1_ ? in.ibm_float() : in.ieee_float());
      // Generalised heights put a UUID here.
      if (!std::isfinite(values.back())) return add_text("vertical coordinates", hexadecimal(list));
    }
    if (!values.empty()) add("vertical coordinates", std::move(values));
  }

  std::uint64_t count() { return in_.natural(grib1_ ? 2 : 4); }
  bool is_missing(std::uint64_t value) const { return value == all_ones(grib1_ ? 16 : 32); }

  double degrees(double units) const { return units * basic_angle_ / subdivisions_; }
  double angle() { return degrees(static_cast<double>(in_.integer(grib1_ ? 3 : 4))); }
  double longitude() {
    const auto units = static_cast<double>(in_.integer(grib1_ ? 3 : 4));
    return degrees(units < 0 ? units + 360 * subdivisions_ / basic_angle_ : units);
  }

  void add(std::string name, std::vector<double> numbers, double resolution = 0) {
    grid_.required_attributes.push_back({std::move(name), "", std::move(numbers), resolution});
  }
  void add_angle(std::string name, double value) {
    add(std::move(name), {value}, grib1_ ? kJustUnderOne / 1000 : 0);
  }
  void add_earth(const std::array<double, 2>& radii, double resolution = 0) {
    add("earth's equatorial radius", {radii[0]}, resolution);
    add("earth's polar radius", {radii[1]}, resolution);
  }
  void add_text(const char* name, std::string text) {
    grid_.required_attributes.push_back({name, std::move(text)});
  }

  // The resolution of GRIB 1, in its own units. It rounds or truncates what GRIB 2 holds, but two
  // neighbouring GRIB 1 values must still differ.
  static constexpr double kJustUnderOne = 0.9995;

  const Headers& headers_;
  Octets in_;
  bool grib1_;
  double basic_angle_ = 1;
  double subdivisions_ = grib1_ ? 1e3 : 1e6;
  std::uint64_t ni_ = 0;
  std::uint64_t nj_ = 0;
  bool reduced_ = false;
  int scanning_mode_ = 0;
  double longitude_span_ = 0;
  Grid grid_;
};

}  // namespace

Grid describe_grid(const Headers& headers) { return GridReader(headers).read(); }

std::string grid_signature(const Headers& headers) {
  std::string signature = std::to_string(headers.field.edition) + headers.grid;
  if (headers.field.edition == 2) return signature.append(vertical_coordinates_2(headers));
  return signature.append(Octets(headers.product, "product").at(7).bytes(1));
}

}  // namespace repdiff::grib
