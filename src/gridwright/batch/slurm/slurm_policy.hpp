#pragma once

#include <gridwright/batch/cluster/cluster_policy.hpp>
#include <gridwright/model/cluster/slurm_rules.hpp>

namespace gridwright {

/// Slurm's main and backfill schedulers, with their timers.
PolicyFactory slurm_policy(slurm::Rules rules);

}  // namespace gridwright
