#pragma once

#include <span>
#include <vector>

#include <gridwright/model/placement.hpp>
#include <gridwright/search/problem.hpp>

namespace gridwright {

/// A node's traffic with one other.
struct Link {
  std::int32_t other = 0;
  double out = 0;  ///< Where distances are symmetric this holds both directions, and `in` is 0.
  double in = 0;
};

struct Need {
  std::int32_t resource = 0;
  double amount = 0;
};

/// An allocation as the methods see it. Modules that must be together are one node. Modules that must be apart each
/// need all of a resource of their own group, so there is only one kind of constraint.
struct ModuleGraph {
  /// Throws InputError if it is plain to see that no placement exists.
  explicit ModuleGraph(const AllocationProblem& problem);

  [[nodiscard]] std::size_t size() const { return needs.size(); }
  [[nodiscard]] std::span<const Link> links(std::size_t node) const {
    return std::span(all_links).subspan(first_link[node], first_link[node + 1] - first_link[node]);
  }

  /// Null if the two have no traffic. Logarithmic in the number of links.
  [[nodiscard]] const Link* link_between(std::int32_t node, std::int32_t other) const;

  [[nodiscard]] double execution_cost(std::size_t node, std::size_t processor) const {
    return execution.empty() ? 0 : execution[node][processor];
  }

  /// With the link's own node on `here` and the other on `there`; may be impossible.
  [[nodiscard]] double exact_cost(const Link& link, std::size_t here, std::size_t there) const {
    return (link.out > 0 ? link.out * distance[here][there] : 0) + (link.in > 0 ? link.in * distance[there][here] : 0);
  }

  /// The same with `finite_distance`.
  [[nodiscard]] double finite_cost(const Link& link, std::size_t here, std::size_t there) const {
    return link.out * finite_distance[here][there] + link.in * finite_distance[there][here];
  }

  /// Whether the node can join what the processor holds; `held` is by resource and processor.
  [[nodiscard]] bool fits(std::size_t node, std::size_t processor, const Matrix& held) const;
  void hold(std::size_t node, std::size_t processor, Matrix& held, double copies = 1) const;

  [[nodiscard]] Score score(const Assignment& on) const;

  /// From nodes back to modules.
  [[nodiscard]] Assignment expand(const Assignment& on) const;

  std::size_t processors;
  Objective objective;
  std::vector<std::int32_t> node_of;       ///< Of each module.
  std::vector<std::int32_t> first_module;  ///< Of each node.

  /// With the traffic inside a node, and impossible where the node alone is too big. Empty if all are 0.
  Matrix execution;
  Matrix distance;  ///< With the traffic weight.
  bool is_symmetric = true;
  std::vector<std::size_t> first_link;
  std::vector<Link> all_links;  ///< At both ends, sorted by the other end.

  std::vector<std::vector<Need>> needs;  ///< Sorted by resource.
  Matrix capacity;                       ///< By resource and processor, with room for rounding.
  std::vector<double> mean_need;         ///< By resource, over the nodes that need it.

  /// More than moving one node can save, and so a stand-in for the impossible that a search can do sums with.
  double prohibitive = 1;
  Matrix finite_distance;

  /// Whether every placement has a whole number for its cost.
  bool has_whole_costs = true;
};

}  // namespace gridwright
