#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace gridwright {

/// Aligned columns for people: labels on the left, figures on the right. Cells are made printable.
class TextTable {
 public:
  explicit TextTable(std::size_t label_columns = 1) : label_columns_(label_columns) {}

  /// An empty row leaves an empty line.
  void add(std::vector<std::string> cells);

  [[nodiscard]] std::string to_string() const;

 private:
  std::size_t label_columns_;
  std::vector<std::vector<std::string>> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace gridwright
