#pragma once

#include <gridwright/core/scope.hpp>
#include <gridwright/model/cluster/cluster.hpp>

namespace gridwright {

inline constexpr double most_cores = 1e9;

Setting nodes_setting();

/// Whether `nodes` entries say more than a pool can hold: a count of cores of one speed.
bool describes_real_nodes(const std::vector<Scope>& entries);

/// Adds the nodes of `nodes` entries to a cluster.
void add_nodes(const std::vector<Scope>& entries, Cluster& cluster);

/// The settings by which a partition, reservation or outage picks its nodes, followed by `more`.
std::vector<Setting> with_node_selection(std::vector<Setting> more);
bool selects_nodes(const Scope& entry);
NodeSet selected_nodes(const Scope& entry, const Cluster& cluster);

}  // namespace gridwright
