#pragma once

#include <gridwright/batch/cluster/node_order.hpp>
#include <gridwright/model/cluster/maui_rules.hpp>

namespace gridwright::maui {

/// The order of NODEALLOCATIONPOLICY. The rules and the cluster must outlive it.
NodeOrder allocation_order(const Rules& rules, const Cluster& cluster);

}  // namespace gridwright::maui
