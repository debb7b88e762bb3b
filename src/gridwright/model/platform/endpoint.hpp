#pragma once

#include <cstdint>

namespace gridwright {

/// Where data is sent from or to: a node of the platform, or a port if there is no platform.
using Endpoint = std::uint32_t;

/// A link in one direction, or in both if it is not split-duplex.
using LinkId = std::uint32_t;

}  // namespace gridwright
