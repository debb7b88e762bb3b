#include <algorithm>
#include <cmath>
#include <numeric>

#include <gridwright/grid/balancing/topology.hpp>

namespace gridwright::balancing {
namespace {

constexpr std::uint32_t unreached = UINT32_MAX;

}  // namespace

Topology::Topology(NodeId nodes, std::span<const Link> links) : size_(nodes), first_(nodes + 1) {
  std::vector<Link> both_ways;
  for (const auto& [one, other] : links) {
    if (one != other) both_ways.insert(both_ways.end(), {{one, other}, {other, one}});
  }
  std::ranges::sort(both_ways);
  both_ways.erase(std::unique(both_ways.begin(), both_ways.end()), both_ways.end());
  for (const auto& [from, to] : both_ways) {
    ++first_[from + 1];
    neighbours_.push_back(to);
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
}

Topology Topology::regular(NodeId nodes, std::span<const Link> links) {
  Topology topology(nodes, links);
  topology.is_regular_ = true;
  return topology;
}

Topology Topology::complete(NodeId nodes) {
  Topology topology(nodes);
  for (NodeId node = 0; node < 2 * nodes; ++node) topology.neighbours_.push_back(node % nodes);
  return topology;
}

Topology Topology::ring(NodeId nodes) {
  std::vector<Link> links(nodes);
  for (NodeId node = 0; node < nodes; ++node) links[node] = {node, (node + 1) % nodes};
  return regular(nodes, links);
}

Topology Topology::torus(NodeId nodes) {
  auto rows = static_cast<NodeId>(std::sqrt(nodes));
  while (nodes % rows != 0) --rows;
  const NodeId columns = nodes / rows;
  std::vector<Link> links;
  for (NodeId node = 0; node < nodes; ++node) {
    links.emplace_back(node, node - node % columns + (node + 1) % columns);
    links.emplace_back(node, (node + columns) % nodes);
  }
  return regular(nodes, links);
}

Topology Topology::hypercube(NodeId nodes) {
  std::vector<Link> links;
  for (NodeId node = 0; node < nodes; ++node) {
    for (NodeId bit = 1; bit <= node; bit *= 2) {
      if ((node & bit) != 0) links.emplace_back(node, node ^ bit);
    }
  }
  return regular(nodes, links);
}

std::vector<std::uint32_t> Topology::hops_from(NodeId start) const {
  std::vector<std::uint32_t> hops(size_, unreached);
  std::vector<NodeId> reached{start};
  hops[start] = 0;
  for (std::size_t i = 0; i < reached.size() && reached.size() < size_; ++i) {
    for (const NodeId next : neighbours(reached[i])) {
      if (hops[next] != unreached) continue;
      hops[next] = hops[reached[i]] + 1;
      reached.push_back(next);
    }
  }
  return hops;
}

std::optional<NodeId> Topology::cut_off() const {
  const std::vector<std::uint32_t> hops = hops_from(0);
  const auto found = std::ranges::find(hops, unreached);
  if (found == hops.end()) return std::nullopt;
  return static_cast<NodeId>(found - hops.begin());
}

std::uint32_t Topology::diameter() const {
  std::uint32_t most = 0;
  for (NodeId start = 0; start < (is_regular_ || is_complete() ? 1 : size_); ++start) {
    most = std::max(most, std::ranges::max(hops_from(start)));
  }
  return most;
}

}  // namespace gridwright::balancing
