#include "formats/grib/lister.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "formats/grib/cursor.h"
#include "formats/grib/framing.h"
#include "formats/grib/grid.h"
#include "formats/grib/library.h"
#include "formats/grib/naming.h"
#include "formats/grib/octets.h"
#include "formats/grib/parameter.h"
#include "formats/grib/site.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

// A constant field takes 200 bytes whatever its size, so that a small file could otherwise declare
// days of work. Real files stay below 2^14 points a byte.
std::uint64_t max_points_in(const InputFile& file) {
  return (std::uint64_t{1} << 32) + (std::min(file.size(), std::uint64_t{1} << 46) << 16);
}

std::string key_of(const Facets& facets) {
  std::string key;
  for (const Facet& facet : facets) key.append(facet.name).append("=").append(facet.text) += ';';
  return key;
}

// The distinct values of a provenance key, in an order that does not depend on the fields'.
std::string summary_of(const std::set<std::string>& values) {
  constexpr std::size_t kMaxListed = 6;
  std::string all;
  for (const std::string& value : values) all.append(all.empty() ? "" : ", ").append(value);
  if (values.size() <= kMaxListed) return all;
  return fmt::format("{} values, {}", values.size(), digest(all));
}

// Stray bytes may be all that is left of a field, so two files that have some must have the same.
// A file without any agrees with every checksum: it has lost nothing, or else its field is
// unmatched.
Property stray_property(const StrayBytes& stray) {
  constexpr std::size_t kExactInDouble = 48;
  const auto number = static_cast<double>(stray.checksum.value_or(0) & all_ones(kExactInDouble));
  return {"checksum of the bytes that belong to no message",
          "",
          {number},
          stray.checksum ? 0 : HUGE_VAL};
}

class Lister {
 public:
  explicit Lister(std::shared_ptr<const InputFile> file)
      : file_(std::move(file)), header_reader_(*file_) {}

  Contents list() && {
    contents_.format = "GRIB";
    contents_.keep_order = true;
    const StrayBytes stray = for_each_field(*file_, [&](const Field& field) { add(field); });
    if (stray.count > 0) {
      contents_.notes.push_back(fmt::format("{} bytes belong to no GRIB message", stray.count));
    }
    for (const auto& [signature, grid] : grids_) {
      if (grid) grid->meaning.push_back(stray_property(stray));
    }
    std::vector<std::string> names = namer_.names();
    for (std::size_t i = 0; i < names.size(); ++i)
      contents_.variables[i].name = std::move(names[i]);
    for (const auto& [name, values] : provenance_) {
      contents_.attributes.push_back({std::string(name), "", summary_of(values), true});
    }
    return std::move(contents_);
  }

 private:
  void add(const Field& field) {
    const Headers& headers = header_reader_.read(field);
    const auto source = std::make_shared<Source>();
    source->file = file_;
    source->field = field;

    Variable& variable = contents_.variables.emplace_back();
    describe(headers, variable);
    variable.facets = [source] {
      const Identity identity = identify(HeaderReader(*source->file).read(source->field));
      return Parameter(*source->file, source->field, identity).common_facets();
    };
    variable.site = [source] { return std::make_shared<const Site>(site_of(source)); };
    try {
      const std::shared_ptr<Grid>& grid = grid_of(headers);
      variable.shape = source->shape = grid->shape;
      variable.meaning = {grid, &grid->meaning};
      source->storage = plan_storage(headers, element_count(grid->shape));
    } catch (const Error& error) {
      variable.error = field.locate(error.what());
      return;
    }
    attach_values(headers, source, variable);
  }

  void describe(const Headers& headers, Variable& variable) {
    Identity identity = identify(headers);
    const Facets facets = identity.facets();
    const Parameter parameter(*file_, headers.field, identity);
    std::string short_name = parameter.short_name();
    variable.key = key_of(facets);
    variable.key_scheme = identity.edition;
    variable.role = parameter.is_category() ? Role::category : Role::data;
    namer_.add(std::move(short_name), facets);
    for (Facet& facet : identity.provenance) provenance_[facet.name].insert(std::move(facet.text));
  }

  void attach_values(const Headers& headers, const std::shared_ptr<const Source>& source,
                     Variable& variable) {
    const Storage& storage = source->storage;
    points_ += storage.points;
    if (points_ > max_points_in(*file_)) {
      throw Error(fmt::format("{} bytes declare {} points so far, which is past the limit",
                              file_->size(), points_));
    }
    variable.dtype = storage.step > 0 ? DType::f64 : DType::f32;
    variable.step = storage.step;
    variable.encoding = storage.encoding;
    if (storage.is_sequential()) variable.grain = variable.shape;
    variable.decode_cost = storage.decode_cost();
    variable.storage_key = storage_key(headers, storage);
    variable.stored_pieces = stored_pieces(storage);
    variable.open = [source] { return open_field(source); };
  }

  const std::shared_ptr<Grid>& grid_of(const Headers& headers) {
    std::shared_ptr<Grid>& known = grids_[grid_signature(headers)];
    if (!known) {
      Grid grid = describe_grid(headers);
      if (grid.shape.empty()) grid.shape = {count_points_with_library(*file_, headers.field)};
      known = std::make_shared<Grid>(std::move(grid));
    }
    return known;
  }

  std::shared_ptr<const InputFile> file_;
  HeaderReader header_reader_;
  std::unordered_map<std::string, std::shared_ptr<Grid>> grids_;
  std::map<std::string_view, std::set<std::string>> provenance_;
  Namer namer_;
  std::uint64_t points_ = 0;
  Contents contents_;
};

}  // namespace

Contents list_fields(const std::shared_ptr<const InputFile>& file) { return Lister(file).list(); }

}  // namespace repdiff::grib
