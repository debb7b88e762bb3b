#pragma once

#include <gridwright/grid/balancing/setup.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright::balancing {

/// Reads and checks all that a scenario says about balancing its workload. Throws InputError.
Setup read_setup(const Scope& scenario, const Workload& workload, std::vector<std::string>& notices);

/// The part of that which fills in the nodes, their network and their failures, and says where requests come from.
void read_machine(const Scope& scenario, Setup& setup, std::vector<std::string>& notices);

}  // namespace gridwright::balancing
