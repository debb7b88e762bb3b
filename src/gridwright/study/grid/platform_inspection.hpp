#pragma once

#include <span>
#include <string>

#include <gridwright/core/datum.hpp>
#include <gridwright/model/platform/platform.hpp>

namespace gridwright {

/// What a platform has, and the route between two nodes if `ends` names any. Throws InputError.
Datum describe_platform(const Platform& platform, std::span<const std::string> ends);

}  // namespace gridwright
