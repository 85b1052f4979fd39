// NetCDF-C as the reference for the reader.
#pragma once

#include <string>

#include "dataset/dataset.h"

namespace repdiff::test {

// Throws if a call into NetCDF-C failed.
void nc_ok(int status);

Dataset read_file(const std::string& path);

// Holds the dimensions and stored bits of every numeric variable, and every numeric attribute that
// is listed, against NetCDF-C. Returns the first disagreement, or nothing.
std::string disagreement_with_library(const std::string& path);

}  // namespace repdiff::test
