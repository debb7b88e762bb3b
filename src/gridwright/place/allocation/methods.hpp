#pragma once

#include <optional>

#include <gridwright/place/allocation/module_graph.hpp>

// The methods for allocations that need no population. Each places the nodes of the graph.
namespace gridwright {

/// Why Stone's method would not be exact for this problem; empty if it is.
std::string_view min_cut_obstacle(const ModuleGraph& graph);

struct Cut {
  bool is_least = false;  ///< If so, it is infeasible only if every placement is.
  Assignment on;
};

/// Stone's method: a minimum cut between the two processors, or the cut so far at the deadline.
Cut min_cut(const ModuleGraph& graph, const Deadline& deadline);

/// Merges the clusters with the heaviest traffic while they fit on a processor, gives each its cheapest processor, and
/// then moves modules off any that has more than `threshold` (0 for an equal share). It may break a limit.
Assignment merge_threshold(const ModuleGraph& graph, std::size_t threshold, const Deadline& deadline);

struct Enumeration {
  bool is_complete = false;
  std::optional<Assignment> best;
};

/// Branch and bound for a few milliseconds, which settles a tiny problem.
Enumeration enumerate(const ModuleGraph& graph);

}  // namespace gridwright
