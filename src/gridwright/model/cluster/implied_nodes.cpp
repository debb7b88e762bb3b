#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/model/cluster/implied_nodes.hpp>

namespace gridwright {
namespace {

bool nodes_are_interchangeable(const Cluster& cluster) {
  const Node& first = cluster.nodes.front();
  const auto is_like_first = [&](const Node& node) {
    return node.size == first.size && node.speed == first.speed && node.bandwidth == 0 &&
           node.access == NodeAccess::shared;
  };
  const auto has_all = [&](const Partition& partition) { return partition.nodes.count() == cluster.nodes.size(); };
  return cluster.reservations.empty() && cluster.outages.empty() && cluster.islands.empty() &&
         !contains(cluster.limits, Measure::nodes, &LimitRule::measure) &&
         std::ranges::all_of(cluster.nodes, is_like_first) && std::ranges::all_of(cluster.partitions, has_all);
}

}  // namespace

void join_implied_nodes(Cluster& cluster) {
  constexpr std::int64_t most_nodes = 256;
  if (!cluster.counts_cores_only || std::ssize(cluster.nodes) <= most_nodes || !nodes_are_interchangeable(cluster))
    return;
  std::int64_t cores_left = cluster.cores();
  const std::int64_t cores_each = (cores_left - 1) / most_nodes + 1;
  cluster.nodes.resize((cores_left - 1) / cores_each + 1);
  for (Node& node : cluster.nodes) {
    node.size.cores = static_cast<std::int32_t>(std::min(cores_each, cores_left));
    cores_left -= cores_each;
  }
  for (Partition& partition : cluster.partitions) partition.nodes = NodeSet(cluster.nodes.size(), true);
}

}  // namespace gridwright
