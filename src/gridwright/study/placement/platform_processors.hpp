#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gridwright/model/placement.hpp>

namespace gridwright {

/// Whether a file is a scenario or a SimGrid platform, by its name.
bool is_platform_file(const std::string& path);

/// A processor for each core of the platform's hosts, with speeds relative to `recorded_speed`, or else to the slowest.
/// Two hosts are joined by their route's narrowest link and its whole latency. Throws InputError.
Processors platform_processors(const std::string& path, std::optional<double> recorded_speed,
                               std::vector<std::string>& notices);

}  // namespace gridwright
