// Variables that are small enough to hold whole, such as attributes.
#pragma once

#include <string>
#include <vector>

#include "dataset/reader.h"

namespace repdiff {

// `elements` are dense and in host order.
Variable numbers_in_memory(std::string name, DType type, Shape shape,
                           std::vector<std::byte> elements);

Variable texts_in_memory(std::string name, Shape shape, std::vector<std::string> texts);

}  // namespace repdiff
