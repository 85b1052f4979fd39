// Where the members of a ZIP archive lie. Their offsets let any thread read them straight from the
// file, and show that nothing else is in it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/io/input_file.h"

namespace repdiff::numpy {

struct Member {
  std::string name;
  // Of its data in the archive.
  std::uint64_t offset = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t size = 0;
  std::uint32_t crc = 0;
  bool deflated = false;
  // If set, it cannot be read, and this says why.
  std::string error{};
};

// In the order that they are stored. Throws Error unless they account for the whole file.
std::vector<Member> zip_members(const InputFile& file);

// Empty if the file does not start as an archive does.
std::string first_member_name(const InputFile& file);

}  // namespace repdiff::numpy
