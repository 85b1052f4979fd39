#include "formats/grib/library.h"

#include <eccodes.h>
#include <eccodes_config.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <vector>

#include "dataset/fault.h"
#include "formats/grib/octets.h"
#include "formats/io/module.h"
#include "model/error.h"

namespace repdiff::grib {
namespace {

constexpr bool kLibraryIsThreadSafe = GRIB_PTHREADS || GRIB_OMP_THREADS;

thread_local std::string first_error;

void record_error(const codes_context* /*context*/, int level, const char* message) {
  if (level == CODES_LOG_FATAL) die_reading(fmt::format("ecCodes gave up: {}", message).c_str());
  if (level == CODES_LOG_ERROR && first_error.empty()) first_error = message;
}

// If this returned, ecCodes would carry on past the failed check.
void die_of_assertion(const char* message) {
  die_reading(fmt::format("damaged, or beyond this ecCodes: {}", message).c_str());
}

// The wheel has ecCodes' data beside the modules, not where the library was built to look for it.
void use_bundled_data(codes_context* standard) {
  const auto data = std::filesystem::path(module_path("grib")).replace_filename("eccodes");
  if (!std::filesystem::is_directory(data)) return;
  // The built-in folder comes last, after any that the user's environment names.
  std::string folders = codes_definition_path(standard);
  folders.erase(folders.rfind(':') + 1);
  folders += data / "definitions";
  codes_context_set_definitions_path(standard, folders.c_str());
  codes_context_set_samples_path(standard, (data / "samples").c_str());
}

codes_context* context() {
  static codes_context* const prepared = [] {
    codes_set_codes_assertion_failed_proc(die_of_assertion);
    codes_context* const standard = codes_context_get_default();
    codes_context_set_logging_proc(standard, record_error);
    use_bundled_data(standard);
    return standard;
  }();
  return prepared;
}

std::unique_lock<std::mutex> enter_library() {
  static std::mutex mutex;
  first_error.clear();
  return kLibraryIsThreadSafe ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
}

class Handle {
 public:
  // There is room for `margin` bytes after the message.
  Handle(const InputFile& file, const Field& field, std::size_t margin = 0)
      : message_(single_field_message(file, field)), size_(message_.size()) {
    message_.resize(size_ + margin);
    handle_.reset(codes_handle_new_from_message(context(), message_.data(), size_));
    if (!handle_) check(CODES_INVALID_MESSAGE);
  }

  explicit Handle(const char* sample) {
    handle_.reset(codes_grib_handle_new_from_samples(context(), sample));
    if (!handle_) check(CODES_FILE_NOT_FOUND);
  }

  codes_handle* get() const { return handle_.get(); }

  static void check(int status) {
    if (status == CODES_SUCCESS) return;
    std::string cause = first_error.empty() ? codes_get_error_message(status) : first_error;
    std::ranges::replace(cause, '\n', ' ');
    throw Error("ecCodes cannot decode it: " + cause);
  }

  std::size_t size(const char* key) const {
    std::size_t count = 0;
    check(codes_get_size(get(), key, &count));
    return count;
  }

  // Empty if there is no such key.
  std::vector<long> integers(const char* key) const {
    if (codes_is_defined(get(), key) == 0) return {};
    std::size_t count = size(key);
    // Each entry of a table takes up a bit, or describes a point.
    if (count > 8 * size_ + size("values")) throw_data_too_short();
    std::vector<long> values(count);
    if (count > 0) check(codes_get_long_array(get(), key, values.data(), &count));
    return values;
  }

  // 0 if there is no such key.
  double number(const char* key) const {
    long value = 0;
    if (codes_is_defined(get(), key) != 0) check(codes_get_long(get(), key, &value));
    return static_cast<double>(value);
  }

  std::string text(const char* key) const {
    std::array<char, 1024> value{};
    std::size_t length = value.size();
    return codes_get_string(get(), key, value.data(), &length) == CODES_SUCCESS ? value.data() : "";
  }

  double bits_from(const char* offset_key) const {
    return 8 * (static_cast<double>(size_ - 4) - number(offset_key));
  }

  // Overwrites the end marker and the margin, which ecCodes reads in place.
  void fill_past_data(char byte) {
    std::ranges::fill(std::span(message_).subspan(size_ - 4), byte);
  }

 private:
  LibraryCall call_;
  std::string message_;
  std::size_t size_ = 0;
  std::unique_lock<std::mutex> lock_ = enter_library();
  std::unique_ptr<codes_handle, int (*)(codes_handle*)> handle_{nullptr, codes_handle_delete};
};

// A lower bound on the bits of data, since ecCodes would decode past their end. Nothing if the
// packing gives no bound.
std::optional<double> least_data_bits(const Handle& handle, double points) {
  const std::string packing = handle.text("packingType");
  const double bits = handle.number("bitsPerValue");
  // ecCodes counts these values by the size of the data.
  if (packing == "grid_ieee" || packing == "grid_simple") return 0;
  if (packing == "spectral_complex") {
    const double unpacked = (handle.number("JS") + 1) * (handle.number("JS") + 2);
    const double width = handle.number("unpackedSubsetPrecision") == 2 ? 64 : 32;
    return width * unpacked + (points - unpacked) * bits;
  }
  if (!packing.starts_with("grid_second_order")) return std::nullopt;
  const std::vector<long> widths = handle.integers("groupWidths");
  const std::vector<long> lengths = handle.integers("groupLengths");
  if (lengths.empty() || lengths.size() != widths.size()) return std::nullopt;
  return std::inner_product(widths.begin(), widths.end(), lengths.begin(), 0.0, std::plus(),
                            std::multiplies<double>());
}

void check_count(std::size_t count, std::size_t points) {
  if (count != points) throw Error(fmt::format("it has {} values for {} points", count, points));
}

void decode(const Handle& handle, std::span<double> values) {
  Handle::check(
      codes_set_double(handle.get(), "missingValue", std::bit_cast<double>(kLibraryMissing)));
  std::size_t count = values.size();
  Handle::check(codes_get_double_array(handle.get(), "values", values.data(), &count));
  // In GRIB 2's simple spectral packing, ecCodes writes the first coefficient without counting it.
  if (count < values.size() && handle.number("dataRepresentationTemplateNumber") == 50) ++count;
  check_count(count, values.size());
}

// Decodes with two different fillers after the data. If the values differ, ecCodes has read past
// its end.
void decode_twice(const InputFile& file, const Field& field, std::span<double> values) {
  const auto checksum_with = [&](char filler) {
    Handle handle(file, field, values.size_bytes());
    handle.fill_past_data(filler);
    decode(handle, values);
    return checksum({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  };
  if (checksum_with('\0') != checksum_with('\xff')) throw_data_too_short();
}

}  // namespace

void decode_with_library(const InputFile& file, const Field& field, std::span<double> values) {
  {
    const Handle handle(file, field);
    check_count(handle.size("values"), values.size());
    if (const auto least = least_data_bits(handle, static_cast<double>(values.size()))) {
      if (*least > handle.bits_from("offsetBeforeData")) throw_data_too_short();
      return decode(handle, values);
    }
  }
  decode_twice(file, field, values);
}

std::uint64_t count_points_with_library(const InputFile& file, const Field& field) {
  const Handle handle(file, field);
  const auto points = static_cast<std::uint64_t>(handle.number("numberOfDataPoints"));
  return points > 0 ? points : handle.size("values");
}

Points locate_with_library(const InputFile& file, const Field& field, std::uint64_t points) {
  if (points > std::uint64_t{1} << 27) throw Error("the field has more than 2^27 points");
  const Handle handle(file, field);
  // ecCodes lists the points of such a grid as if all rows ran in one direction.
  if (handle.number("alternativeRowScanning") != 0)
    throw Error("the field's rows run in alternate directions");
  check_count(handle.size("values"), points);
  const auto degrees = [&](const char* key) {
    std::vector<double> all(points);
    std::size_t count = points;
    if (codes_get_double_array(handle.get(), key, all.data(), &count) != CODES_SUCCESS)
      throw Error("ecCodes cannot tell where the field's points lie");
    check_count(count, points);
    return all;
  };
  // GRIB 1 cuts off at millidegrees. Otherwise this allows for single precision.
  return {degrees("latitudes"), degrees("longitudes"), field.edition == 1 ? 1.1e-3 : 1e-4};
}

std::string ask_library(const InputFile& file, const Field& field, const char* key) {
  return Handle(file, field).text(key);
}

Edition2Parameter ask_library_in_edition_2(const std::string& param_id, int centre) {
  // Sets the parameter in a message that has no surface and no statistic, and sees what changes.
  const Handle handle("GRIB2");
  const auto set = [&](const char* key, long value) {
    return codes_set_long(handle.get(), key, value) == CODES_SUCCESS;
  };
  if (!set("centre", centre) || !set("productDefinitionTemplateNumber", 8) ||
      !set("typeOfFirstFixedSurface", 255) || !set("typeOfStatisticalProcessing", 255) ||
      !set("paramId", std::atol(param_id.c_str())))
    return {};

  Edition2Parameter parameter;
  if (handle.text("paramId") == param_id) parameter.short_name = handle.text("shortName");
  for (const std::string_view key :
       {"typeOfFirstFixedSurface", "scaleFactorOfFirstFixedSurface",
        "scaledValueOfFirstFixedSurface", "typeOfSecondFixedSurface",
        "scaleFactorOfSecondFixedSurface", "scaledValueOfSecondFixedSurface",
        "typeOfStatisticalProcessing"}) {
    const auto value = static_cast<std::int64_t>(handle.number(key.data()));
    if (value != (key.starts_with("type") ? 255 : CODES_MISSING_LONG))
      parameter.keys.set(key, value);
  }
  return parameter;
}

long library_version() { return codes_get_api_version(); }

std::string_view definition_folders() {
  static const char* const folders = codes_definition_path(context());
  return folders == nullptr ? "" : folders;
}

}  // namespace repdiff::grib
