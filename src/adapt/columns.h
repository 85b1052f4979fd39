// Lets a table of several columns meet a matrix that has no names.
#pragma once

#include "formats/input.h"

namespace repdiff {

// The rows and columns of a file that is a table of several columns and no more; else empty.
Shape table_shape(const Dataset& dataset);

// Whether the array has the table's number of columns; a raw one of no shape, its number of values.
bool fits_table(const Input& array, const Shape& table);

// Gives an array that fits a variable for each of the table's columns.
void cut_into_columns(Input& array, const Dataset& table);

// Makes one matrix of a table's columns. Throws Error unless they are all of one type.
void join_columns(Dataset& table);

}  // namespace repdiff
