#pragma once

#include <optional>
#include <span>
#include <string>

#include <gridwright/core/datum.hpp>
#include <gridwright/formats/input.hpp>
#include <gridwright/formats/read_options.hpp>

namespace gridwright {

/// What `inspect` says of a file that is no scenario or scheduler's configuration. Nothing if it can only be a log or a
/// job table; `input` can then still be read. `route` may name two nodes of a platform. Throws InputError.
std::optional<Datum> describe_other_file(const std::string& path, Input& input, const ReadOptions& options,
                                         std::span<const std::string> route);

}  // namespace gridwright
