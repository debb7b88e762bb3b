#pragma once

#include <vector>

#include <gridwright/options/arguments.hpp>
#include <gridwright/study/placement/place_request.hpp>

namespace gridwright {

std::vector<Option> placement_options();

/// Throws InputError for a value that cannot be read.
PlaceRequest place_request_of(const Arguments& arguments);

}  // namespace gridwright
