#pragma once

#include <vector>

#include <gridwright/place/place.hpp>

#include "command.hpp"

namespace gridwright::cli {

/// The options that describe a problem and those that steer the methods, followed by `more`.
std::vector<Option> with_placement_options(std::vector<Option> more);

/// Reads the input as the options say, and prints any notices.
PlacementProblem placement_problem_of(const Arguments& arguments);

PlaceSettings place_settings_of(const Arguments& arguments);

}  // namespace gridwright::cli
