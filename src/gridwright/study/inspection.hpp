#pragma once

#include <functional>
#include <span>
#include <string>

#include <gridwright/core/datum.hpp>
#include <gridwright/core/settings.hpp>

namespace gridwright {

/// A list with a record for each file: what was understood of it, what was ignored, and why.
/// `adjust` applies the user's options to the settings that each is read with. `route` may name two nodes of a
/// platform. Throws InputError.
Datum inspect_files(std::span<const std::string> paths, const std::function<void(Settings&)>& adjust,
                    std::span<const std::string> route = {});

}  // namespace gridwright
