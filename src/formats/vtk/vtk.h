// VTK's legacy and XML files, and the XML files that list others as their pieces.
#pragma once

#include <memory>
#include <string>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"

namespace repdiff {

bool is_vtk(const InputFile& file);

// Whether the path has the extension of a list of pieces, such as .pvtu or .pvd.
bool is_vtk_list(const std::string& path);

// A file that is whole, but holds something that cannot be decoded, is untyped.
Dataset read_vtk(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
