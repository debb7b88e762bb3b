#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include <gridwright/model/job_table.hpp>

namespace gridwright {

/// What a column's cells mean, and so how people may write them.
enum class CellType : std::uint8_t { text, instant, duration, number, count, flag, bytes, mebibytes, state };

/// The one description of a job-table column. Readers, writers and filters all go by it.
struct JobColumn {
  using Member = std::variant<Column<Time> JobTable::*, Column<double> JobTable::*, Column<std::int32_t> JobTable::*,
                              Column<JobState> JobTable::*, NameColumn JobTable::*, TextColumn JobTable::*>;

  std::string_view name;
  Member member;
  CellType type;
  std::string_view help;
  std::string_view aliases;  ///< Separated by blanks.

  [[nodiscard]] bool is_textual() const { return type == CellType::text || type == CellType::state; }
  [[nodiscard]] bool is_in(const JobTable& jobs) const;

  /// The cell of a numeric column; NaN if unknown.
  [[nodiscard]] double number(const JobTable& jobs, Row row) const;

  /// The cell of a textual column; empty if unknown.
  [[nodiscard]] std::string_view text(const JobTable& jobs, Row row) const;

  void set_number(JobTable& jobs, Row row, double value) const;
};

/// In the order that they are written.
std::span<const JobColumn> job_columns();

/// By name or alias, whatever the letter case, blanks and underscores. Null if there is none.
const JobColumn* find_job_column(std::string_view name);

/// The remedy for an unknown column name.
std::string suggest_job_column(std::string_view name);

}  // namespace gridwright
