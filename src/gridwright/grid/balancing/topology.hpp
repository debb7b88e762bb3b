#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace gridwright::balancing {

/// A node's position, from 0.
using NodeId = std::uint32_t;

/// Which nodes are neighbours.
class Topology {
 public:
  using Link = std::pair<NodeId, NodeId>;

  /// Links run both ways. Repeated links, and those from a node to itself, add nothing.
  Topology(NodeId nodes, std::span<const Link> links);

  static Topology complete(NodeId nodes);
  static Topology ring(NodeId nodes);

  /// As nearly square as the number of nodes allows, numbered row by row.
  static Topology torus(NodeId nodes);

  /// Nodes whose numbers differ in one bit are neighbours.
  static Topology hypercube(NodeId nodes);

  [[nodiscard]] NodeId size() const { return size_; }
  [[nodiscard]] bool is_complete() const { return first_.empty(); }

  [[nodiscard]] std::span<const NodeId> neighbours(NodeId node) const {
    if (is_complete()) return std::span(neighbours_).subspan(node + 1, size_ - 1);
    return std::span(neighbours_).subspan(first_[node], first_[node + 1] - first_[node]);
  }

  /// Each link counts once for each direction.
  [[nodiscard]] std::uint64_t arcs() const {
    return is_complete() ? std::uint64_t{size_} * (size_ - 1) : neighbours_.size();
  }

  /// The first node that no path joins to node 0.
  [[nodiscard]] std::optional<NodeId> cut_off() const;

  /// The most hops between two nodes of a connected topology.
  [[nodiscard]] std::uint32_t diameter() const;

 private:
  explicit Topology(NodeId nodes) : size_(nodes) {}

  /// For shapes in which no node is farther from any other than node 0 is from some.
  static Topology regular(NodeId nodes, std::span<const Link> links);

  [[nodiscard]] std::vector<std::uint32_t> hops_from(NodeId start) const;

  NodeId size_;
  bool is_regular_ = false;
  std::vector<std::size_t> first_;  ///< Where each node's neighbours begin.
  std::vector<NodeId> neighbours_;  ///< If complete, every node twice: a node's neighbours follow it.
};

}  // namespace gridwright::balancing
