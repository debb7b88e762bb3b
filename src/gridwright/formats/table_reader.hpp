#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/formats/csv_numbers.hpp>
#include <gridwright/formats/input.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/formats/table_fields.hpp>

// Every table whose columns go by their headings is read through this.
namespace gridwright {

/// What a file's header and first rows tell of its cells. Safe to share between threads.
class TableReader {
 public:
  /// Consumes all up to the first row. Dates count from `origin`; without one they are refused. Throws InputError.
  TableReader(Input& input, const TableFields& fields, const ReadOptions& options, std::optional<double> origin = 0);

  /// For cells that come from no table.
  TableReader(const TableFields& fields, const ReadOptions& options);

  /// A name such as `7.0` keeps its decimals, whatever the rest of its column is like.
  void take_names_as_written();

  [[nodiscard]] const TableFields& fields() const { return fields_; }
  [[nodiscard]] const CsvHeader& header() const { return header_; }
  [[nodiscard]] std::span<const TableColumn> columns() const { return columns_; }
  [[nodiscard]] const Clock& clock() const { return clock_; }
  [[nodiscard]] const std::vector<std::string>& ignored() const { return ignored_; }
  [[nodiscard]] bool has(std::size_t field) const;

  /// False for a repeat of the header, as in files that were joined. Throws InputError for a broken or overlong row.
  [[nodiscard]] bool holds_data(const CsvRows& row) const;

  /// The cause of a row's fault, in better words if the row holds totals.
  [[nodiscard]] static std::string cause_of(const InputError& fault, const CsvRows& row);

  [[nodiscard]] std::string_view text(std::size_t field, std::string_view cell) const;

  /// In the field's own unit. Sets `is_date` if the cell was one. Throws InputError with the cause.
  [[nodiscard]] double number(std::size_t field, std::string_view cell, bool* is_date = nullptr) const;

  /// Throws InputError if the values of a field of instants look like dates that have lost their format.
  void refuse_lost_dates(std::size_t field, std::size_t count, const std::function<double(std::size_t)>& value) const;

  /// The same if those of a field of durations look like a spreadsheet's differences of dates.
  void refuse_days(std::size_t field, std::span<const Seconds> lengths) const;

 private:
  struct Habit {
    double unit = 0;
    bool has_point_zero = false;  ///< pandas writes whole numbers so, once their column has a gap.
  };

  void learn_from(std::string_view sample, const ReadOptions& options);

  const TableFields& fields_;
  Place place_;
  CsvHeader header_;
  std::vector<TableColumn> columns_;
  std::size_t first_unnamed_ = 0;
  std::vector<Habit> habits_;  ///< By field.
  std::vector<std::string> ignored_;
  CsvNumbers numbers_;
  Clock clock_;
};

/// The cells of one row, by field; empty where the table has none.
struct TableRow {
  const TableReader& table;
  std::span<const std::string_view> cells;
  const std::function<std::size_t()>& line;

  [[nodiscard]] std::string_view text(std::size_t field) const { return table.text(field, cells[field]); }
  [[nodiscard]] double number(std::size_t field) const { return table.number(field, cells[field]); }
  [[nodiscard]] double number_or(std::size_t field, double if_missing) const {
    return is_missing_cell(cells[field]) ? if_missing : number(field);
  }
};

/// Passes each row of the rest of `input` to `take`, and adds the file and line to an InputError from it.
void read_rows(Input& input, const TableReader& table, const std::function<void(const TableRow&)>& take,
               std::size_t most_gibibytes = 1);

}  // namespace gridwright
