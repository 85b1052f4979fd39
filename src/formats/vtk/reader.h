// What the module offers.
#pragma once

#include <memory>
#include <string_view>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"
#include "model/error.h"
#include "model/text.h"

namespace repdiff::vtk {

using File = std::shared_ptr<const InputFile>;

// The file is cut short, is no XML or lacks a piece, so even equal bytes must not pass. Any other
// Error may mean only that this reader does not know enough.
class Damaged : public Error {
 public:
  using Error::Error;
};

inline bool is_legacy(std::string_view start) {
  return lower_case(std::string(start.substr(0, 14))) == "# vtk datafile";
}

constexpr int kMaxLists = 4;

// `depth` counts the lists that led to the file.
Dataset read(const File& file, int depth);

Dataset read_legacy(const File& file);

}  // namespace repdiff::vtk
