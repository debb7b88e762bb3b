#pragma once

#include <span>
#include <string>

#include <gridwright/core/datum.hpp>
#include <gridwright/core/settings.hpp>

namespace gridwright {

/// Whether a file is part of a scheduler's configuration, by its content.
bool is_configuration_file(const std::string& path);

/// What the configuration files mean together, for `inspect`.
Datum describe_configuration(std::span<const std::string> paths, Settings& settings);

}  // namespace gridwright
