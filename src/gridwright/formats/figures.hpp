#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <gridwright/core/datum.hpp>

// How the figures of a summary are named and shown to people. A key's name gives its unit.
namespace gridwright {

/// `time` is an instant, and `hours` are seconds that people count in hours, such as core-seconds.
enum class Unit : std::uint8_t { text, count, number, duration, time, share, hours, bytes, money };

Unit unit_of(std::string_view key);

/// "95th percentile wait" for `p95_wait`.
std::string label_of(std::string_view key);

/// A value in the unit of its key; "-" for null.
std::string figure_text(std::string_view key, const Datum& value);

}  // namespace gridwright
