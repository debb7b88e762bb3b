#pragma once

#include <span>
#include <string>

#include <gridwright/core/datum.hpp>

namespace gridwright::cli {

/// A simulation's summary for people, with its breakdowns by `keys`.
std::string summary_text(const Datum& summary, std::span<const std::string> keys);

/// A figure as people read it. Its key tells its unit.
std::string figure_text(std::string_view key, const Datum& value);

/// "8 never ran, 3 too wide"
std::string counts_text(const Datum& counts);

}  // namespace gridwright::cli
