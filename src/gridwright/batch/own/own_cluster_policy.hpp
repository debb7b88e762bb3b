#pragma once

#include <gridwright/batch/cluster/cluster_policy.hpp>
#include <gridwright/batch/own/own_rules.hpp>

namespace gridwright {

/// A scheduler of one's own on nodes, with one pass for each instant. It chooses jobs, and `node_choice` their nodes.
PolicyFactory own_cluster_policy(const OwnRules& rules, NodeChoice node_choice, const JobTable& jobs);

}  // namespace gridwright
