#pragma once

#include <vector>

#include <gridwright/study/placement/place_request.hpp>

#include "command.hpp"

namespace gridwright::cli {

std::vector<Option> placement_options();

/// Throws InputError for a value that cannot be read.
PlaceRequest place_request_of(const Arguments& arguments);

}  // namespace gridwright::cli
