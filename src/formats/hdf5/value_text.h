// Turns values that have no distance into text, such that equal texts mean equal values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/hdf5/datatype.h"
#include "formats/hdf5/file.h"

namespace repdiff::hdf5 {

// In double quotes, with quotes and backslashes escaped.
std::string in_quotes(std::string_view text);

// A number, or bytes in hexadecimal.
std::string scalar_text(const Datatype& type, const std::byte* value);

// One field of a run of records, densely: widened numbers, or texts.
struct FieldValues {
  std::vector<std::byte> numbers;
  std::vector<std::string> texts;
  std::uint64_t text_bytes = 0;
};

// `records` are as the library hands them out; if they are indirect, this needs the LibraryLock.
FieldValues extract_field(const Field& field, const File& file, const std::byte* records,
                          std::size_t record_size, std::uint64_t count);

}  // namespace repdiff::hdf5
