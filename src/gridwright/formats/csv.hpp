#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// CSV as people really save it: any usual separator, a title above the header, empty rows and decimal commas.
namespace gridwright {

/// Splits text into rows of cells by RFC 4180. Cells are trimmed; empty rows and `#` comments are passed over.
class CsvRows {
 public:
  CsvRows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Moves to the next row; false at the end.
  bool next();

  /// Valid until the next row.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }

  /// Where the row begins, and the text that follows it.
  [[nodiscard]] const char* position() const { return position_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// Whether a quote in this row is never closed. The row then ends with its line.
  [[nodiscard]] bool has_open_quote() const { return has_open_quote_; }

 private:
  void read_row();
  bool read_quoted_cell();

  std::string_view rest_;
  char separator_;
  const char* position_ = nullptr;
  bool has_open_quote_ = false;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;
};

/// The length of the whole rows at the start of `text`.
std::size_t whole_csv_rows(std::string_view text, char separator);

struct CsvHeader {
  char separator;
  std::vector<std::string> names;
  std::size_t line;    ///< From 1.
  std::size_t length;  ///< Bytes up to the first row of data.
};

/// The row near the top, under whichever separator, with the most names that `is_column` knows. Nothing if none has
/// one.
std::optional<CsvHeader> find_csv_header(std::string_view head, const std::function<bool(std::string_view)>& is_column);

/// Reads numbers written with a decimal comma or with marks between thousands.
class CsvNumbers {
 public:
  /// Finds the decimal mark from `sample`, some rows of data, unless `decimal_mark` gives it.
  CsvNumbers(std::string_view sample, char separator, char decimal_mark = 0);

  /// The cell with a decimal point and nothing between thousands, in `scratch` if it had to change.
  /// Throws InputError if it can be read in two ways.
  std::string_view plain(std::string_view cell, std::string& scratch) const;

 private:
  char decimal_mark_;
};

/// Whether a cell says "no value" in one of the usual ways.
bool is_missing_cell(std::string_view cell);

/// Appends a cell of text, quoted if need be. Text that a spreadsheet would run as a formula gets a leading apostrophe.
void append_csv_text(std::string& out, std::string_view text);

/// Takes away the apostrophe that `append_csv_text` adds.
std::string_view unguarded_csv_text(std::string_view cell);

/// Appends the shortest text that reads back as the same number; nothing for NaN.
void append_csv_number(std::string& out, double value);

}  // namespace gridwright
