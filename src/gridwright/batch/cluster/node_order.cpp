#include <algorithm>
#include <map>

#include <gridwright/batch/cluster/node_order.hpp>

namespace gridwright {

std::vector<NodeSet> tiers_by(const Cluster& cluster, const std::function<double(NodeId)>& key) {
  std::map<double, NodeSet> sorted;
  for (NodeId node = 0; node < cluster.nodes.size(); ++node) {
    sorted.try_emplace(key(node), cluster.nodes.size()).first->second.insert(node);
  }
  std::vector<NodeSet> tiers;
  tiers.reserve(sorted.size());
  for (auto& [value, nodes] : sorted) tiers.push_back(std::move(nodes));
  return tiers;
}

decltype(NodeOrder::arrange) highest_first(std::function<double(const Availability&, NodeId)> score) {
  return [score = std::move(score)](const Availability& availability, const GroupDemand& /*group*/,
                                    std::vector<NodeCandidate>& candidates) {
    std::vector<std::pair<double, NodeCandidate>> scored;
    scored.reserve(candidates.size());
    for (const NodeCandidate candidate : candidates)
      scored.emplace_back(-score(availability, candidate.node), candidate);
    std::ranges::stable_sort(scored, {}, &std::pair<double, NodeCandidate>::first);
    for (std::size_t i = 0; i < scored.size(); ++i) candidates[i] = scored[i].second;
  };
}

NodeOrder node_order(NodeChoice choice, const Cluster& cluster) {
  const std::vector<Node>& nodes = cluster.nodes;
  NodeOrder order;
  switch (choice) {
    case NodeChoice::first:
      break;
    case NodeChoice::last:
      order.is_backwards = true;
      break;
    case NodeChoice::resume:
      order.resumes = true;
      break;
    case NodeChoice::fastest:
      order.tiers = tiers_by(cluster, [&](NodeId node) { return -nodes[node].speed; });
      break;
    case NodeChoice::smallest:
      order.tiers =
          tiers_by(cluster, [&](NodeId node) { return nodes[node].size.gpus * 0x1p31 + nodes[node].size.memory; });
      break;
    case NodeChoice::emptiest:
      order.arrange = highest_first([](const Availability& all, NodeId node) { return all.free_now(node).cores; });
      break;
    case NodeChoice::fullest:
      order.arrange = highest_first([](const Availability& all, NodeId node) { return -all.free_now(node).cores; });
      break;
    case NodeChoice::data:
      order.follows_data = true;
      order.tiers =
          tiers_by(cluster, [&](NodeId node) { return nodes[node].bandwidth > 0 ? 1 / nodes[node].bandwidth : 0; });
      break;
  }
  return order;
}

}  // namespace gridwright
