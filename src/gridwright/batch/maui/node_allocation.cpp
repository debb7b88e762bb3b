#include <algorithm>
#include <bit>

#include <gridwright/batch/maui/node_allocation.hpp>

namespace gridwright::maui {
namespace {

/// Classes of memory double from 64 MB to 4 GB, and all larger nodes are one class.
double memory_class(const Node& node) {
  return std::bit_ceil(static_cast<std::uint32_t>(std::clamp(node.size.memory, 64, 8192)));
}

double fact_of(NodeFact fact, const Node& node, const Resources& free, std::size_t jobs, double priority) {
  const std::array<double, 10> facts{1.0 * free.disk,
                                     1.0 * free.memory,
                                     1.0 * free.cores,
                                     1.0 * node.size.disk,
                                     1.0 * node.size.memory,
                                     1.0 * node.size.cores,
                                     static_cast<double>(jobs),
                                     1.0 * (node.size.cores - free.cores),
                                     priority,
                                     node.speed};
  return facts[static_cast<std::size_t>(fact)];
}

auto by_formula(const Rules& rules, const Cluster& cluster) {
  const auto rules_of = [&](std::string_view name) {
    const auto found = rules.nodes.find(name);
    return found == rules.nodes.end() ? NodeRules() : found->second;
  };
  const NodeRules usual = rules_of(default_name);
  std::vector<NodeRules> by_node;
  for (const Node& node : cluster.nodes) {
    NodeRules& own = by_node.emplace_back(rules_of(node.name));
    if (own.formula.empty()) own.formula = usual.formula;
    if (own.formula.empty()) own.formula = {{NodeFact::priority, 1}};
    if (own.priority == 0) own.priority = usual.priority;
  }
  return highest_first([&cluster, by_node = std::move(by_node)](const Availability& availability, NodeId node) {
    double score = 0;
    for (const auto& [fact, weight] : by_node[node].formula) {
      score += weight * fact_of(fact, cluster.nodes[node], availability.free_now(node), availability.jobs_on(node),
                                by_node[node].priority);
    }
    return score;
  });
}

/// Brings to the front the first stretch of candidates that `belong_together` and suffice.
template <class Predicate>
void prefer_one_stretch(const GroupDemand& group, std::vector<NodeCandidate>& candidates, Predicate belong_together) {
  auto first = candidates.begin();
  std::int64_t tasks = 0;
  for (auto next = first; next != candidates.end(); ++next) {
    if (next != first && !belong_together(next[-1].node, next->node)) {
      first = next;
      tasks = 0;
    }
    if ((tasks += next->tasks) < group.tasks || next - first + 1 < group.nodes) continue;
    std::rotate(candidates.begin(), first, candidates.end());
    return;
  }
}

}  // namespace

NodeOrder allocation_order(const Rules& rules, const Cluster& cluster) {
  const std::vector<Node>& nodes = cluster.nodes;
  NodeOrder order;
  switch (rules.allocation) {
    case Allocation::first:
      break;
    case Allocation::least_resources:
      order.tiers = tiers_by(cluster, [&](NodeId node) { return memory_class(nodes[node]); });
      order.is_backwards = true;
      break;
    case Allocation::last:
      order.is_backwards = true;
      order.planned = NodeOrder::Planned::longest_free;
      break;
    case Allocation::cpu_load:
      order = node_order(NodeChoice::emptiest, cluster);
      break;
    case Allocation::priority:
      order.arrange = by_formula(rules, cluster);
      break;
    case Allocation::fastest:
      order = node_order(NodeChoice::fastest, cluster);
      break;
    case Allocation::balance:
      order.arrange = [&nodes](const Availability& /*availability*/, const GroupDemand& group,
                               std::vector<NodeCandidate>& candidates) {
        std::ranges::stable_sort(candidates, {}, [&](NodeCandidate candidate) { return nodes[candidate.node].speed; });
        prefer_one_stretch(group, candidates, [&](NodeId a, NodeId b) { return nodes[a].speed == nodes[b].speed; });
      };
      break;
    case Allocation::contiguous:
      order.arrange = [](const Availability& /*availability*/, const GroupDemand& group,
                         std::vector<NodeCandidate>& candidates) {
        prefer_one_stretch(group, candidates, [](NodeId a, NodeId b) { return a + 1 == b; });
      };
      break;
    case Allocation::data:
      order = node_order(NodeChoice::data, cluster);
      break;
  }
  order.resumes = rules.resumes_search;
  if (rules.node_choice) order = node_order(*rules.node_choice, cluster);
  if (rules.allocation == Allocation::data || rules.node_choice) order.planned = NodeOrder::Planned::avoid;
  return order;
}

}  // namespace gridwright::maui
