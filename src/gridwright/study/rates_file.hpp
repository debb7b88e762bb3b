#pragma once

#include <string>
#include <string_view>

#include <gridwright/analysis/rates.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {

/// One end of a window: a date, a year, or a time on the log's own clock. Throws InputError with the cause.
Time parse_window_bound(std::string_view bound, const Clock& clock);

/// Reads a TOML file of rates and allocations, with its dates on the given clock. Throws InputError with the line.
Rates read_rates(const std::string& file, const Clock& clock);

}  // namespace gridwright
