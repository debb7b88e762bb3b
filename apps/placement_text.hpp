#pragma once

#include <string>

#include <gridwright/core/datum.hpp>

// The results of `place` for people.
namespace gridwright::cli {

std::string placement_text(const Datum& result);

/// What the bound proves, and how the method ran.
std::string bound_text(const Datum& result);
std::string effort_text(const Datum& result);

/// With six significant digits, or every whole one.
std::string format_cost(double cost);

}  // namespace gridwright::cli
