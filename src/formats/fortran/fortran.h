// Fortran's sequential unformatted files, a variable for each record.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "formats/raw/raw.h"

namespace repdiff {

constexpr std::string_view kFortranFormat = "Fortran";

// Whether record markers chain through the whole file.
bool is_fortran(const InputFile& file);

// Returns nothing if the bytes or the layout show a raw array. The layout must have a type or
// records. Throws Error if the file clearly has records, but they break off.
std::optional<Dataset> read_fortran(const std::shared_ptr<const InputFile>& file,
                                    const RawLayout& layout);

// Whether the file starts with the same marker as one that has records.
bool starts_like_records(const InputFile& file, const InputFile& with_records);

}  // namespace repdiff
