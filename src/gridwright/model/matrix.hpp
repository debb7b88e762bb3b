#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace gridwright {

/// Numbers in rows and columns.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns, double value = 0)
      : rows_(rows), columns_(columns), cells_(rows * columns, value) {}

  /// A square with one value on its diagonal and another elsewhere.
  static Matrix uniform(std::size_t size, double diagonal, double elsewhere) {
    Matrix square(size, size, elsewhere);
    for (std::size_t i = 0; i < size; ++i) square[i][i] = diagonal;
    return square;
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] bool empty() const { return cells_.empty(); }
  [[nodiscard]] std::span<const double> cells() const { return cells_; }

  std::span<double> operator[](std::size_t row) { return {cells_.data() + row * columns_, columns_}; }
  std::span<const double> operator[](std::size_t row) const { return {cells_.data() + row * columns_, columns_}; }

  [[nodiscard]] Matrix transposed() const {
    Matrix turned(columns_, rows_);
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::size_t column = 0; column < columns_; ++column) turned[column][row] = (*this)[row][column];
    }
    return turned;
  }

  /// Of a square.
  [[nodiscard]] bool is_symmetric() const {
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::size_t column = 0; column < row; ++column) {
        if ((*this)[row][column] != (*this)[column][row]) return false;
      }
    }
    return true;
  }

  friend bool operator==(const Matrix&, const Matrix&) = default;

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<double> cells_;
};

}  // namespace gridwright
