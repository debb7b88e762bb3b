#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Rows and cells as people really save them: any usual separator, a title above the header, empty rows and rules.
namespace gridwright {

struct CsvStyle {
  char separator = ',';           ///< A blank stands for any run of blanks.
  std::string rule;               ///< The dashes under a padded header, which show where each column lies.
  bool bare_na_is_empty = false;  ///< As R writes it, which quotes all text.
};

/// Splits text into rows of cells by RFC 4180. Cells are trimmed; empty rows, rules and `#` comments are passed over.
class CsvRows {
 public:
  CsvRows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// The style must outlive this.
  CsvRows(std::string_view text, const CsvStyle& style)
      : rest_(text), separator_(style.separator), rule_(style.rule), bare_na_is_empty_(style.bare_na_is_empty) {}

  /// Moves to the next row; false at the end.
  bool next();

  /// Valid until the next row.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }

  /// Where the row begins, and the text that follows it.
  [[nodiscard]] const char* position() const { return position_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// Why this row cannot be split, such as an open quote; usually empty. The row then ends with its line.
  [[nodiscard]] std::string_view fault() const { return fault_; }

 private:
  void read_row();
  void read_spaced_row();
  void read_padded_row();
  bool read_quoted_cell();
  [[nodiscard]] std::string_view value_of(std::string_view bare) const {
    return bare_na_is_empty_ && bare == "NA" ? "" : bare;
  }

  std::string_view rest_;
  char separator_;
  std::string_view rule_;
  bool bare_na_is_empty_ = false;
  const char* position_ = nullptr;
  std::string_view fault_;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;
};

/// The length of the whole rows at the start of `text`.
std::size_t whole_csv_rows(std::string_view text, char separator);

/// Whether a line only draws a table's border, as `---- ----`, `+---+` and `|---|` do.
bool is_rule(std::string_view line);

/// The parts of a line, with their padding, under each run of dashes in `rule`.
std::vector<std::string_view> cells_under(std::string_view rule, std::string_view line);

/// Whether a heading is that of a data frame's row numbers.
inline bool is_index_heading(std::string_view heading) { return heading.empty() || heading.starts_with("Unnamed: 0"); }

struct CsvHeader {
  CsvStyle style;
  std::vector<std::string> names;
  std::size_t line = 0;    ///< From 1.
  std::size_t start = 0;   ///< Bytes before it.
  std::size_t length = 0;  ///< Bytes up to the first row of data.
};

/// The row near the top, under whichever separator, with the most names that `is_column` knows. Nothing if none has
/// one.
std::optional<CsvHeader> find_csv_header(std::string_view head, const std::function<bool(std::string_view)>& is_column);

}  // namespace gridwright
