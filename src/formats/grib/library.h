// All use of ecCodes. Everything here is thread-safe, and failures throw Error.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "dataset/fields.h"
#include "formats/grib/field.h"
#include "formats/grib/identity.h"

namespace repdiff::grib {

// The bits of a masked value: a NaN of our own, so that one in the data stays unmasked.
constexpr std::uint64_t kLibraryMissing = 0x7ff8'6d69'7373'696e;

// The field must have exactly this many points.
void decode_with_library(const InputFile& file, const Field& field, std::span<double> values);

std::uint64_t count_points_with_library(const InputFile& file, const Field& field);

// In degrees, for each of the field's `points` in stored order.
Points locate_with_library(const InputFile& file, const Field& field, std::uint64_t points);

// A key's value; empty if ecCodes cannot tell.
std::string ask_library(const InputFile& file, const Field& field, const char* key);

// Of the keys, it has only those of the two surfaces and the statistic.
Edition2Parameter ask_library_in_edition_2(const std::string& param_id, int centre);

// 22800 for 2.28.0.
long library_version();

// Separated by colons.
std::string_view definition_folders();

}  // namespace repdiff::grib
