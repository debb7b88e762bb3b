#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <gridwright/formats/input.hpp>
#include <gridwright/model/placement.hpp>

namespace gridwright {

/// A matrix as a spreadsheet saves it, perhaps with a title, a header and a column of labels.
struct Sheet {
  std::string file;
  std::vector<std::string> row_names;     ///< Empty if the rows have no labels.
  std::vector<std::string> column_names;  ///< Empty if there is no header.
  std::vector<std::size_t> lines;         ///< Of each row.
  Matrix cells;                           ///< NaN for an empty cell, `-`, `x` or `n/a`.
};

/// Throws InputError for a ragged row, or a cell that is neither blank nor a finite, non-negative number.
Sheet read_sheet(Input& input, std::vector<std::string>& notices);

}  // namespace gridwright
