#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <gridwright/core/error.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {

/// A column that a kind of table may have.
struct TableField {
  std::string_view name;
  CellType type = CellType::text;
  std::string_view aliases;  ///< Separated by blanks.
  bool is_required = false;
  bool is_gibibytes = false;  ///< A number that may have a unit of size, which is binary however it is spelt.

  /// Throws InputError with the cause.
  [[nodiscard]] double parse(std::string_view cell, const Clock& clock) const;
};

/// What one heading stands for.
struct TableColumn {
  static constexpr std::size_t passed_over = SIZE_MAX;

  std::size_t field = passed_over;
  double unit = 0;  ///< What a bare 1 is worth, if the heading says.
};

/// The columns of one kind of table. Headings match whatever their letter case and punctuation, and may add a unit.
class TableFields {
 public:
  /// `what` names the table in messages. `remarks` are blank-separated headings that are known, but of no use.
  TableFields(std::string_view what, std::vector<TableField> fields, std::string_view remarks = {});

  [[nodiscard]] std::string_view what() const { return what_; }
  [[nodiscard]] std::size_t size() const { return fields_.size(); }
  [[nodiscard]] const TableField& operator[](std::size_t field) const { return fields_[field]; }

  [[nodiscard]] std::optional<TableColumn> find(std::string_view heading) const;
  [[nodiscard]] std::optional<CsvHeader> find_header(std::string_view head) const;

  /// Whether a text has a header with every required column.
  [[nodiscard]] bool fit(std::string_view head) const;

  /// Throws InputError for an unknown, repeated or missing column. Adds those in `to_ignore` to `ignored`.
  std::vector<TableColumn> map(std::span<const std::string> headings, const Place& place,
                               std::span<const std::string> to_ignore, std::vector<std::string>& ignored) const;

 private:
  [[nodiscard]] const TableField* first_missing(std::span<const TableColumn> columns) const;
  [[nodiscard]] InputError unknown_column(std::string_view heading, const Place& place) const;

  std::string_view what_;
  std::vector<TableField> fields_;
  std::unordered_map<std::string, std::size_t> by_spelling_;
};

}  // namespace gridwright
