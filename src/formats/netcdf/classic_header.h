#pragma once

#include <string_view>

namespace repdiff::netcdf {

inline bool has_classic_signature(std::string_view first_bytes) {
  return first_bytes == "CDF\x01" || first_bytes == "CDF\x02" || first_bytes == "CDF\x05";
}

}  // namespace repdiff::netcdf
