#pragma once

#include <gridwright/analysis/audit.hpp>
#include <gridwright/model/cluster/cluster.hpp>
#include <gridwright/model/scheduler_rules.hpp>

namespace gridwright {

/// Checks the runs at a cluster by their `hosts`: each got what it asked for, on nodes that it may use and that were up
/// and not reserved against it, for as long as it needed; and no node, licence or limit was ever overdrawn.
Faults audit_cluster(const JobTable& runs, const Cluster& cluster, const SchedulerRules& rules,
                     bool speed_is_steady = true);

}  // namespace gridwright
