// Reads variables whole, through the reader interface.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dataset/dataset.h"

namespace repdiff::test {

// Throws if there is none.
const Variable& variable_named(const Dataset& dataset, std::string_view name);

// Physical values, NaN where masked. A variable's `error` is thrown.
std::vector<double> read_values(const Variable& variable);
std::vector<double> read_values(const Variable& variable, const Box& box);

std::vector<bool> read_mask(const Variable& variable);
std::vector<std::string> read_texts(const Variable& variable);

// Bit for bit, with all NaNs alike.
bool same_values(const std::vector<double>& a, const std::vector<double>& b);

// Whether one cursor, taken to seeded random boxes in random block sizes, agrees with `expected`.
bool random_boxes_agree(const Variable& variable, const std::vector<double>& expected, int boxes);

}  // namespace repdiff::test
