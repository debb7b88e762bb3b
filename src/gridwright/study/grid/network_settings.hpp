#pragma once

#include <gridwright/study/grid/grid_setup.hpp>

namespace gridwright {

Setting network_setting();

/// For the `workload` table.
Setting transfers_setting();

/// Puts the sites and users on the platform, or else gives them ports, and reads what else is sent.
/// Throws InputError if any data would have no route.
void read_network(const Scope& scenario, const JobTable& jobs, GridSetup& setup, std::vector<std::string>& notices);

}  // namespace gridwright
