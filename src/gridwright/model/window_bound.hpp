#pragma once

#include <string_view>

#include <gridwright/core/time.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {

/// A moment that a person typed to select jobs by. Where the clock has a calendar, `2025` and `20250301` are dates.
/// Throws InputError for text that is no moment, or that would fall in 1970 without saying so.
Time parse_window_bound(std::string_view bound, const Clock& clock);

}  // namespace gridwright
