#pragma once

#include <span>
#include <vector>

#include <gridwright/place/allocation/module_graph.hpp>

namespace gridwright {

/// An undirected graph with a load on each vertex, compact enough for many levels of it to stay in the cache.
struct WeightedGraph {
  struct Edge {
    std::int32_t to = 0;
    float weight = 0;
  };

  WeightedGraph() = default;

  /// The loads are the needs of the first resource if there is one, and the mean edge weighs 1.
  explicit WeightedGraph(const ModuleGraph& graph);

  [[nodiscard]] std::size_t size() const { return load.size(); }
  [[nodiscard]] std::span<const Edge> edges(std::size_t vertex) const {
    return {all_edges.data() + first_edge[vertex], all_edges.data() + first_edge[vertex + 1]};
  }

  std::vector<double> load;
  std::vector<std::size_t> first_edge{0};
  std::vector<Edge> all_edges;
};

/// A smaller graph in which pairs of neighbours have become one vertex.
struct Coarsening {
  WeightedGraph graph;
  std::vector<std::int32_t> coarse_of;  ///< For each vertex of the finer graph.
};

/// Joins along heavy edges, but only vertices of the same `kind` and up to `most_load` together.
Coarsening coarsen(const WeightedGraph& fine, const std::vector<std::int32_t>& kind, double most_load, Random& random);

}  // namespace gridwright
