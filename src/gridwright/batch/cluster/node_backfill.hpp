#pragma once

#include <gridwright/batch/cluster/cluster_policy.hpp>
#include <gridwright/batch/pool_policy.hpp>

namespace gridwright {

/// FCFS, EASY or conservative backfilling on nodes, with one pass for each instant. Reservations name their nodes.
PolicyFactory node_backfill_policy(const SchedulerRules& rules, QueueScore score = {});

}  // namespace gridwright
