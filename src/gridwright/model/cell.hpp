#pragma once

#include <string_view>

#include <gridwright/core/calendar.hpp>
#include <gridwright/model/job_columns.hpp>

namespace gridwright {

/// Ties typed dates to a table's clock.
struct Clock {
  Zone zone;
  DateOrder date_order = DateOrder::unknown;
  std::optional<double> origin;  ///< The Unix time at which the clock reads 0; without one, dates are refused.
};

/// The value of a numeric cell as people write it, in the column's unit. Throws InputError with the cause.
double parse_cell(CellType type, std::string_view text, const Clock& clock);

/// Whether a numeric cell of that type can hold the value.
bool is_valid_cell(CellType type, double value);

/// Throws InputError with the cause.
JobState parse_state_cell(std::string_view text);

}  // namespace gridwright
