#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/core/calendar.hpp>
#include <gridwright/core/time.hpp>

namespace gridwright {

/// A week begins on Monday.
enum class Period : std::uint8_t { days, weeks, months, quarters, years };

/// In the order of Period: "day", "week", ...
std::span<const std::string_view> period_names();

std::optional<Period> find_period(std::string_view name);

/// The Unix times at which periods begin, from the one that holds `first` to the one after that which holds `last`.
/// Throws InputError if they are too many.
std::vector<double> period_starts(Period period, double first, double last, const Zone& zone);

/// "2025-03-01", "2025-W09" as in ISO 8601, "2025-03", "2025-Q1" or "2025".
std::string period_label(Period period, double unix_time, const Zone& zone);

}  // namespace gridwright
