#include "formats/grib/lister.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "formats/grib/cursor.h"
#include "formats/grib/description.h"
#include "formats/grib/framing.h"
#include "formats/grib/grid.h"
#include "formats/grib/library.h"
#include "formats/grib/naming.h"
#include "formats/grib/octets.h"
#include "formats/grib/parameter.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

// A constant field takes 200 bytes whatever its size, so that a small file could otherwise declare
// days of work. Real files stay below 2^14 points a byte.
std::uint64_t max_points_in(const InputFile& file) {
  return (std::uint64_t{1} << 32) + (std::min(file.size(), std::uint64_t{1} << 46) << 16);
}

std::string key_of(const TextKeys& keys) {
  std::string key;
  for (const TextKey& entry : keys) key.append(entry.name).append("=").append(entry.text) += ';';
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

class Lister {
 public:
  explicit Lister(std::shared_ptr<const InputFile> file)
      : file_(std::move(file)), header_reader_(*file_) {}

  Dataset list() && {
    dataset_.format = "GRIB";
    dataset_.keep_order = true;
    const GapBytes gaps = for_each_field(*file_, [&](const Field& field) { add(field); });
    if (gaps.count > 0) {
      // These bytes may be all that is left of a damaged field, so they are compared.
      const std::string text =
          fmt::format("{} bytes, with the checksum {:x}", gaps.count, gaps.checksum);
      dataset_.attributes.push_back({"@strayBytes", "", text});
      dataset_.notes.push_back(fmt::format("{} bytes belong to no GRIB message", gaps.count));
    }
    std::vector<std::string> names = namer_.names();
    for (std::size_t i = 0; i < names.size(); ++i) dataset_.variables[i].name = std::move(names[i]);
    for (const auto& [name, values] : provenance_) {
      dataset_.attributes.push_back({std::string(name), "", summary_of(values), true});
    }
    return std::move(dataset_);
  }

 private:
  void add(const Field& field) {
    const Headers& headers = header_reader_.read(field);
    const auto source = std::make_shared<Source>();
    source->file = file_;
    source->field = field;

    Variable& variable = dataset_.variables.emplace_back();
    TextKeys required_attributes = describe(headers, variable);
    variable.identity_keys = [source] {
      const Identity identity = identify(HeaderReader(*source->file).read(source->field));
      return Parameter(*source->file, source->field, identity).common_keys();
    };
    variable.describe_field = [source] {
      return std::make_shared<const FieldDescription>(description_of(source));
    };
    try {
      const std::shared_ptr<Grid>& grid = grid_of(headers);
      variable.shape = source->shape = grid->shape;
      source->storage = plan_storage(headers, element_count(grid->shape));
      // ecCodes ignores a constant field's decimal scale and the WMO's formula does not, so the
      // scale must match too.
      if (const std::int64_t scale = source->storage.unapplied_scale; scale != 0)
        required_attributes.push_back({"decimalScaleOfConstant", std::to_string(scale)});
      variable.required_attributes = with_grid_attributes(grid, required_attributes);
    } catch (const Error& error) {
      variable.error = field.locate(error.what());
      return;
    }
    attach_values(headers, source, variable);
  }

  // Returns what must match besides the grid.
  TextKeys describe(const Headers& headers, Variable& variable) {
    Identity identity = identify(headers);
    const TextKeys keys = identity.identity_keys();
    const Parameter parameter(*file_, headers.field, identity);
    std::string short_name = parameter.short_name();
    variable.key = key_of(keys);
    // The first three tables of GRIB 1 are versions of the WMO's, unless a centre redefines one.
    if (const auto number = identity.keys.find("indicatorOfParameter");
        number && number < 128 && identity.keys.find("table2Version") <= 3)
      variable.key.replace(0, variable.key.find(';'), fmt::format("{} {}", *number, short_name));
    variable.key_scheme = identity.edition;
    variable.role = parameter.is_category(short_name) ? Role::category : Role::data;
    namer_.add(std::move(short_name), keys);
    for (TextKey& entry : identity.provenance)
      provenance_[entry.name].insert(std::move(entry.text));
    return std::move(identity.required_attributes);
  }

  std::shared_ptr<const Properties> with_grid_attributes(const std::shared_ptr<Grid>& grid,
                                                         const TextKeys& own) {
    if (own.empty()) return {grid, &grid->required_attributes};
    std::shared_ptr<Properties>& all = attribute_sets_[{grid.get(), key_of(own)}];
    if (all) return all;
    all = std::make_shared<Properties>(grid->required_attributes);
    for (const TextKey& entry : own) all->push_back({std::string(entry.name), entry.text});
    return all;
  }

  void attach_values(const Headers& headers, const std::shared_ptr<const Source>& source,
                     Variable& variable) {
    const Storage& storage = source->storage;
    points_ += storage.points;
    if (points_ > max_points_in(*file_)) {
      throw Error(fmt::format("{} bytes declare {} points so far, which is past the limit",
                              file_->size(), points_));
    }
    variable.dtype = storage.step > 0 || storage.bits == 64 ? DType::f64 : DType::f32;
    variable.step = storage.step;
    if (storage.holds_integers) variable.role = Role::category;
    variable.encoding = storage.encoding;
    if (storage.is_sequential()) variable.chunk_shape = variable.shape;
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
  std::map<std::pair<const Grid*, std::string>, std::shared_ptr<Properties>> attribute_sets_;
  std::map<std::string_view, std::set<std::string>> provenance_;
  Namer namer_;
  std::uint64_t points_ = 0;
  Dataset dataset_;
};

}  // namespace

Dataset list_fields(const std::shared_ptr<const InputFile>& file) { return Lister(file).list(); }

}  // namespace repdiff::grib
