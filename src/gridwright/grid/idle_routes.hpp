#pragma once

#include <functional>

#include <gridwright/core/time.hpp>
#include <gridwright/model/platform/endpoint.hpp>

namespace gridwright {

/// The way between two endpoints when nothing else is on it.
struct IdleRoute {
  Seconds latency = 0;
  double bandwidth = forever;
  std::size_t links = 0;

  [[nodiscard]] Seconds time(double bytes) const { return latency + bytes / bandwidth; }
};

/// It may remember routes, so each run needs its own.
using IdleRoutes = std::function<IdleRoute(Endpoint from, Endpoint to)>;

}  // namespace gridwright
