#pragma once

#include <string>
#include <string_view>

#include <gridwright/core/calendar.hpp>

// How a spreadsheet's locale and its user write the cells of a table.
namespace gridwright {

/// Reads numbers written with a decimal comma or with marks between thousands.
class CsvNumbers {
 public:
  /// `remedy` ends the message about a number that has two readings.
  explicit CsvNumbers(
      char separator, char decimal_mark = 0,
      std::string_view remedy = "write decimal points and nothing between thousands, in a CSV with commas")
      : separator_(separator), given_mark_(decimal_mark), remedy_(remedy) {}

  /// Notes the decimal mark of a cell that can be read in only one way.
  void learn_from(std::string_view cell);

  /// The cell with a decimal point and nothing between thousands, in `scratch` if it had to change.
  /// Throws InputError if it can be read in two ways.
  std::string_view plain(std::string_view cell, std::string& scratch) const;

 private:
  [[nodiscard]] char decimal_mark() const;

  char separator_;
  char given_mark_;
  std::string_view remedy_;
  bool shows_points_ = false;
  bool shows_commas_ = false;
};

/// What dates such as 3/14/2025 in a text tell of those that could be read in two ways.
DateOrder date_order_shown_by(std::string_view text);

/// Whether a cell says "no value" in one of the usual ways.
bool is_missing_cell(std::string_view cell);

/// Whether a cell is what spreadsheets put before a row of sums, in their commonest languages.
bool is_total_label(std::string_view cell);
bool is_average_label(std::string_view cell);

struct NameAndUnit {
  std::string_view name;
  std::string_view unit;  ///< May be any word.
};

/// Parts a heading such as `runtime (h)`, `Size [TB]` or `memory_gb`.
NameAndUnit split_unit(std::string_view heading);

}  // namespace gridwright
