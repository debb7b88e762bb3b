#pragma once

#include <span>

#include <gridwright/grid/idle_routes.hpp>
#include <gridwright/study/grid/grid_setup.hpp>

// What data grids and workflows both need of a scenario.
namespace gridwright {

/// Throws InputError, naming the two nodes, if data could not go between some of the endpoints.
void check_connected(const Scope& scenario, const GridSetup& setup, std::span<const Endpoint> endpoints);

/// Makes the idle routes of a run. It keeps alive what they need.
std::function<IdleRoutes()> idle_routes_of(const GridSetup& setup);

}  // namespace gridwright
